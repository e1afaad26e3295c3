package dev.weir.breaker;

import dev.weir.breaker.BreakerSettings.CallWindow;
import dev.weir.breaker.BreakerSettings.TimeWindow;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Running totals over a breaker's window. Not thread-safe.
 *
 * <p>Both kinds of window are one ring of tallies. A slot holds one call, or a sixtieth of the
 * window's time, so a busy time window takes no more memory than an idle one. One lap of the ring
 * is one whole window, and that is when the smoothed error rates move.
 */
final class BreakerWindowTotals {
  static final long NEVER = Long.MAX_VALUE;

  /** Closer rates than this are equal: the gap is rounding, and no real call. */
  static final double RATE_TOLERANCE = 1e-12;

  private static final int TIME_SLOTS = 60;

  // A tally's columns. One count of slow calls follows for each threshold.
  private static final int CALLS = 0;
  private static final int FAILURES = 1;
  private static final int MICROS = 2;
  private static final int SLOW = 3;

  /** What is measured. Settings of the same shape can take over each other's calls. */
  record WindowLayout(
      BreakerSettings.BreakerWindow window,
      List<Duration> slows,
      List<Double> smoothings,
      boolean mean) {
    static WindowLayout of(BreakerSettings settings) {
      List<BreakerTrigger> all = settings.openWhen();
      return new WindowLayout(
          settings.window(),
          all.stream().filter(t -> t.slowRate() > 0).map(BreakerTrigger::slow).distinct().toList(),
          all.stream()
              .map(BreakerTrigger::smoothing)
              .filter(weight -> weight > 0)
              .distinct()
              .toList(),
          all.stream().anyMatch(t -> !t.meanLatency().isZero()));
    }
  }

  private final WindowLayout shape;
  private final long[] slowNanos;
  private final double[] smoothings;
  private final int slots;
  private final long slotNanos;
  private final long[] ring;
  private final long[] totals;
  private final double[] smoothedRates;
  private int slot;
  private long slotEnd;

  BreakerWindowTotals(WindowLayout shape, long now) {
    this.shape = shape;
    slowNanos = shape.slows().stream().mapToLong(Duration::toNanos).toArray();
    smoothings = shape.smoothings().stream().mapToDouble(Double::doubleValue).toArray();
    slots = shape.window() instanceof CallWindow window ? window.calls() : TIME_SLOTS;
    slotNanos =
        shape.window() instanceof TimeWindow window
            ? Math.max(1, window.length().toNanos() / TIME_SLOTS)
            : 0;
    totals = new long[SLOW + slowNanos.length];
    ring = new long[slots * totals.length];
    smoothedRates = new double[smoothings.length];
    slotEnd = slotNanos == 0 ? NEVER : now + slotNanos;
  }

  WindowLayout shape() {
    return shape;
  }

  long calls() {
    return totals[CALLS];
  }

  long failures() {
    return totals[FAILURES];
  }

  long slowCalls(Duration slow) {
    return totals[SLOW + shape.slows().indexOf(slow)];
  }

  long meanNanos() {
    return calls() == 0 ? 0 : TimeUnit.MICROSECONDS.toNanos(totals[MICROS] / calls());
  }

  double smoothedErrorRate(double smoothing) {
    int index = 0;
    while (smoothings[index] != smoothing) {
      index++;
    }
    return smoothedRates[index];
  }

  /** When time alone next moves the window on. */
  long slotEnd() {
    return slotEnd;
  }

  /**
   * Successes under this latency are all alike, so {@link #addQuickSuccesses} can take them. None
   * are where each call's latency or place matters.
   */
  long quickBelowNanos() {
    long below = shape.mean() || smoothings.length > 0 ? 0 : Long.MAX_VALUE;
    for (long slow : slowNanos) {
      below = Math.min(below, slow);
    }
    return below;
  }

  void add(boolean failed, long latencyNanos, int minCalls) {
    if (slotNanos == 0) {
      emptySlot();
    }
    count(CALLS, 1);
    count(FAILURES, failed ? 1 : 0);
    count(MICROS, TimeUnit.NANOSECONDS.toMicros(latencyNanos));
    for (int i = 0; i < slowNanos.length; i++) {
      count(SLOW + i, latencyNanos >= slowNanos[i] ? 1 : 0);
    }
    if (slotNanos == 0) {
      nextSlot(minCalls);
    }
  }

  void addQuickSuccesses(long calls, int minCalls) {
    if (slotNanos > 0) {
      count(CALLS, calls);
      return;
    }
    for (long i = Math.min(calls, slots); i > 0; i--) {
      add(false, 0, minCalls);
    }
  }

  /** Passes {@link #slotEnd}, and any later ones up to {@code now} at which nothing can change. */
  void passSlot(long now, int minCalls) {
    long steps = calls() > 0 ? 1 : (now - slotEnd) / slotNanos + 1;
    for (double rate : smoothedRates) {
      if (rate > 0) {
        // Only the lap's last step moves a smoothed rate, and it must be taken by itself.
        steps = Math.min(steps, Math.max(1, slots - 1 - slot));
      }
    }
    slotEnd += steps * slotNanos;
    slot = (int) ((slot + steps - 1) % slots);
    nextSlot(minCalls);
    emptySlot();
  }

  private void nextSlot(int minCalls) {
    if (++slot < slots) {
      return;
    }
    slot = 0;
    double rate = calls() < minCalls ? 0 : (double) failures() / calls();
    for (int i = 0; i < smoothings.length; i++) {
      double smoothed = smoothings[i] * rate + (1 - smoothings[i]) * smoothedRates[i];
      smoothedRates[i] = smoothed < RATE_TOLERANCE ? 0 : smoothed;
    }
  }

  private void count(int column, long amount) {
    ring[slot * totals.length + column] += amount;
    totals[column] += amount;
  }

  private void emptySlot() {
    int start = slot * totals.length;
    for (int column = 0; column < totals.length; column++) {
      totals[column] -= ring[start + column];
    }
    Arrays.fill(ring, start, start + totals.length, 0);
  }
}
