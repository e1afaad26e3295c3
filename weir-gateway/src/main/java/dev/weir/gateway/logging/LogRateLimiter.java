package dev.weir.gateway.logging;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * So many in a period, and as many at once. Once it is spent, asking costs one read. Thread-safe.
 */
public final class LogRateLimiter {
  private final long period;
  private final long interval;
  private final AtomicLong wholeAt = new AtomicLong(Long.MIN_VALUE);

  public LogRateLimiter(int count, Duration period) {
    this.period = period.toNanos();
    interval = count == 0 ? this.period + 1 : this.period / count;
  }

  public boolean take(long now) {
    while (true) {
      long before = wholeAt.get();
      long after = Math.max(before, now) + interval;
      if (after - now > period) {
        return false;
      }
      if (wholeAt.compareAndSet(before, after)) {
        return true;
      }
    }
  }
}
