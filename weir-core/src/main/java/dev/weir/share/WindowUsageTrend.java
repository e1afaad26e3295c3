package dev.weir.share;

import dev.weir.limit.Rate;

/** Where a shared window's use is heading, by the store's replies to one node. */
final class WindowUsageTrend {
  private static final long UNKNOWN = -1;

  private final Rate rate;
  private final long spanNanos;
  private long remainingBefore = UNKNOWN;
  private long measuredAt;
  private boolean underHalf;

  /** Growth is measured over at least {@code spanNanos}, since leases come and go in lumps. */
  WindowUsageTrend(Rate rate, long spanNanos) {
    this.rate = rate;
    this.spanNanos = spanNanos;
  }

  void recordReply(long remaining, long now) {
    if (remainingBefore != UNKNOWN) {
      if (now - measuredAt < spanNanos) {
        underHalf &= remaining > rate.count() / 2;
        return;
      }
      double periods = (double) (now - measuredAt) / (double) rate.period().nanos();
      double growth = Math.max(0, (double) (remainingBefore - remaining) / periods);
      underHalf = (double) remaining - growth > (double) rate.count() / 2;
    }
    remainingBefore = remaining;
    measuredAt = now;
  }

  /** Whether under half of the count would be in use after another period of such growth. */
  boolean staysUnderHalf() {
    return underHalf;
  }
}
