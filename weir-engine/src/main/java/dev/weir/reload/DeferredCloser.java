package dev.weir.reload;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** What reloads have replaced, kept open for the requests that began with it. Thread-safe. */
public final class DeferredCloser implements AutoCloseable {
  private final Set<Runnable> open = ConcurrentHashMap.newKeySet();

  /** Runs {@code closing} once: after the grace, or when this is closed. */
  public void add(Runnable closing, Duration grace) {
    open.add(closing);
    CompletableFuture.delayedExecutor(grace.toMillis(), TimeUnit.MILLISECONDS)
        .execute(() -> finish(closing));
  }

  @Override
  public void close() {
    open.forEach(this::finish);
  }

  private void finish(Runnable closing) {
    if (open.remove(closing)) {
      closing.run();
    }
  }
}
