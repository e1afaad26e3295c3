package dev.weir.client;

import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow.Subscription;

/**
 * Throws away the body of a response that nobody will see. A short one is read to its end, which
 * keeps the connection. One that is long, or still coming at {@link #stop}, is cut off.
 */
final class DiscardingBodySubscriber<T> implements BodySubscriber<T> {
  private static final long MAX_BYTES = 64 * 1024;

  private final CompletableFuture<Subscription> subscription = new CompletableFuture<>();
  private final CompletableFuture<T> end = new CompletableFuture<>();
  private long bytes;

  void stop() {
    subscription.thenAccept(
        body -> {
          if (end.cancel(false)) {
            body.cancel();
          }
        });
  }

  @Override
  public CompletionStage<T> getBody() {
    return end;
  }

  @Override
  public void onSubscribe(Subscription body) {
    subscription.complete(body);
    body.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    bytes += buffers.stream().mapToLong(ByteBuffer::remaining).sum();
    if (bytes > MAX_BYTES) {
      stop();
    }
  }

  @Override
  public void onError(Throwable failure) {
    end.completeExceptionally(failure);
  }

  @Override
  @SuppressWarnings("NullAway")
  public void onComplete() {
    end.complete(null);
  }
}
