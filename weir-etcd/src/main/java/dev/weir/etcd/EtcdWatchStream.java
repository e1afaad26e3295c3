package dev.weir.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;

/** The stream of one watch, which has done its job at the first line after its confirmation. */
final class EtcdWatchStream implements Flow.Subscriber<String> {
  /** Where watches fail at once, as through some proxies, this makes them a poll and no spin. */
  private static final long PAUSE_MILLIS = 200;

  private final CountDownLatch over = new CountDownLatch(1);
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private volatile boolean changed;

  void await(Duration most) throws InterruptedException {
    try {
      if (over.await(most.toMillis(), TimeUnit.MILLISECONDS) && !changed) {
        Thread.sleep(PAUSE_MILLIS);
      }
    } finally {
      subscription.thenAccept(Flow.Subscription::cancel);
    }
  }

  @Override
  public void onSubscribe(Flow.Subscription lines) {
    lines.request(Long.MAX_VALUE);
    subscription.complete(lines);
  }

  @Override
  public void onNext(String line) {
    EtcdJson result = EtcdJson.parse(line.getBytes(UTF_8)).at("result");
    if (result.at("events").isPresent()) {
      changed = true;
    }
    if (changed || !result.at("created").isTrue() || result.at("canceled").isTrue()) {
      over.countDown();
    }
  }

  @Override
  public void onError(Throwable failure) {
    over.countDown();
  }

  @Override
  public void onComplete() {
    over.countDown();
  }
}
