package dev.weir.gateway.upstream;

import java.util.concurrent.TimeUnit;

/** Spreads out the first health checks, so that a thousand do not time each other out. */
final class HealthCheckStagger {
  private static final long GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  private static final int AT_ONCE = 20;

  private long last = Long.MIN_VALUE;

  /** How long the next one should wait. */
  synchronized long delay(long now) {
    last = Math.max(last, now - AT_ONCE * GAP_NANOS) + GAP_NANOS;
    return Math.max(0, last - now);
  }
}
