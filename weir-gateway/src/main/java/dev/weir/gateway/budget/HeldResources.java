package dev.weir.gateway.budget;

import dev.weir.request.IpAddress;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * What one holder had when it was measured.
 *
 * @param client null for what is nobody's
 * @param connections 1 for a client's connection that counts towards the cap, else 0
 */
record HeldResources(
    @Nullable IpAddress client,
    long bytes,
    int connections,
    int sockets,
    long idleSince,
    Runnable eviction) {

  long amountOf(Resource resource) {
    return switch (resource) {
      case MEMORY, DIRECT_MEMORY -> bytes;
      case CONNECTIONS -> connections;
      case DESCRIPTORS -> sockets;
    };
  }

  boolean isIdle() {
    return idleSince != ResourceHolder.BUSY;
  }

  /** The order in which one client's holdings go: the largest, or else the longest idle. */
  static Comparator<HeldResources> evictionOrder(Resource resource) {
    return switch (resource) {
      case MEMORY, DIRECT_MEMORY -> Comparator.comparingLong(HeldResources::bytes).reversed();
      case CONNECTIONS, DESCRIPTORS -> Comparator.comparingLong(HeldResources::idleSince);
    };
  }
}
