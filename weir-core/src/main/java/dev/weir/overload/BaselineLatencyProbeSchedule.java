package dev.weir.overload;

import dev.weir.time.Clock;

/**
 * Puts routine dips at round times of the wall clock. One gateway of several cannot drain a
 * backend's queue alone, and the clock makes them dip together without a word between them.
 */
final class BaselineLatencyProbeSchedule {
  private static final long NEVER = Long.MAX_VALUE;
  private static final long MIN_PERIOD_MILLIS = 16_384;

  /** Where calls are so slow that windows are long, dips still take a small part of the time. */
  private static final int WINDOWS_IN_PERIOD = 5;

  private static final double SMOOTHING = 0.2;

  private final Clock clock;
  private double windowMillis;
  private long dueMillis = NEVER;

  BaselineLatencyProbeSchedule(Clock clock) {
    this.clock = clock;
  }

  void noteWindow(long nanos) {
    windowMillis += SMOOTHING * (nanos / 1e6 - windowMillis);
  }

  boolean isDue(long now) {
    return dueMillis != NEVER && clock.epochMillisAt(now) >= dueMillis;
  }

  /** Periods are powers of two, so gateways that choose different ones still meet. */
  void plan(long now) {
    long wanted = Math.max(MIN_PERIOD_MILLIS, (long) (WINDOWS_IN_PERIOD * windowMillis));
    long period = Long.highestOneBit(2 * wanted - 1);
    dueMillis = (clock.epochMillisAt(now) / period + 1) * period;
  }

  void cancel() {
    dueMillis = NEVER;
  }
}
