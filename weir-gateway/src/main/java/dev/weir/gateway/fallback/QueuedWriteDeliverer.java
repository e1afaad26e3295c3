package dev.weir.gateway.fallback;

import dev.weir.gateway.http.RequestHead;
import dev.weir.plugin.queue.QueuedWrite;
import java.util.concurrent.CompletableFuture;

/** Takes a queued write to its route's upstream. Any thread may call it. */
public interface QueuedWriteDeliverer {
  /**
   * The upstream has not judged the write: it is unreachable, or its route is open, off or gone.
   */
  int NOT_NOW = 0;

  /**
   * Sends a request as its client once did, without limits, retries or fallbacks. The route shapes
   * it as usual, and its breaker admits and judges it.
   *
   * @return the upstream's status, or {@link #NOT_NOW}
   */
  CompletableFuture<Integer> deliver(QueuedWrite write, RequestHead request, byte[] body);
}
