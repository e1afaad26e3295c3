package dev.weir.gateway.fallback;

import dev.weir.gateway.stream.RequestHead;
import java.util.concurrent.CompletableFuture;

/** Takes a queued write to its route's upstream. Any thread may call it. */
public interface Courier {
  /** The upstream has not judged the write: it is unreachable, or its route is open or off. */
  int NOT_NOW = 0;

  /** The policy no longer has the route, or the route has no upstream. */
  int NO_ROUTE = -1;

  /**
   * Sends a request as its caller once did, without limits, retries or fallbacks. The route shapes
   * it as usual, and its breaker admits and judges it.
   *
   * @return the upstream's status, {@link #NOT_NOW} or {@link #NO_ROUTE}
   */
  CompletableFuture<Integer> deliver(String route, RequestHead request, byte[] body);
}
