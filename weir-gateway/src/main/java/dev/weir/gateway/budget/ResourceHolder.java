package dev.weir.gateway.budget;

import dev.weir.request.IpAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection or an HTTP/2 stream, as the budget sees it. Only its own loop asks. */
public interface ResourceHolder {
  /** In place of a time, for one that is serving a request. */
  long BUSY = Long.MAX_VALUE;

  /** Whose it is; null for a connection to a server that waits in its pool. */
  @Nullable IpAddress client();

  /** An estimate of the memory that it holds just now. */
  long heldBytes();

  int heldSockets();

  /** Since when it has served no request, or {@link #BUSY}. */
  long idleSince();

  /** Lets go of all that it holds, with a 503 if it owes a response that has not begun. */
  void evict();

  /** Visits the streams that hold resources of their own. */
  default void forEachStream(Consumer<ResourceHolder> visitor) {}
}
