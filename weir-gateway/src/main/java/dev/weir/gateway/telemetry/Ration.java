package dev.weir.gateway.telemetry;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** So many a second, and as many at once. Once it is spent, asking costs one read. Thread-safe. */
final class Ration {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  private final long interval;
  private final AtomicLong wholeAt = new AtomicLong(Long.MIN_VALUE);

  Ration(int perSecond) {
    interval = perSecond == 0 ? SECOND + 1 : SECOND / perSecond;
  }

  boolean take(long now) {
    while (true) {
      long before = wholeAt.get();
      long after = Math.max(before, now) + interval;
      if (after - now > SECOND) {
        return false;
      }
      if (wholeAt.compareAndSet(before, after)) {
        return true;
      }
    }
  }
}
