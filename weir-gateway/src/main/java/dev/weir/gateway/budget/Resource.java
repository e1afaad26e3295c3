package dev.weir.gateway.budget;

import java.util.Locale;

/** What clients can use up. */
public enum Resource {
  /** The heap and buffers that connections and requests hold, by estimate. */
  MEMORY,
  /** Network buffers, as the allocator counts them. */
  DIRECT_MEMORY,
  /** Clients' connections. */
  CONNECTIONS,
  /** All sockets, to clients and to servers. */
  DESCRIPTORS;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
