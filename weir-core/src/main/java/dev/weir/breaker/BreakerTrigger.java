package dev.weir.breaker;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One reason to open: all of its conditions at once. Zero means that a condition is not set. Rates
 * are fractions from 0 to 1, and each condition holds at its threshold.
 *
 * @param smoothing the weight of the newest window in {@code errorRate}
 * @param slow the latency from which a call counts towards {@code slowRate}
 * @param holdFor how long the conditions must hold without a break
 */
public record BreakerTrigger(
    int consecutiveFailures,
    double errorRate,
    double smoothing,
    double slowRate,
    Duration slow,
    Duration meanLatency,
    Duration holdFor) {

  /** Whether a condition is judged on the calls now in the window, and so needs enough of them. */
  boolean readsWindow() {
    return (errorRate > 0 && smoothing == 0) || slowRate > 0 || !meanLatency.isZero();
  }

  /** Whether a run of calls that all succeed with this latency would meet the conditions. */
  boolean isMetBySuccessesOf(long latencyNanos) {
    return consecutiveFailures == 0
        && errorRate == 0
        && (slowRate == 0 || latencyNanos >= slow.toNanos())
        && latencyNanos >= meanLatency.toNanos();
  }

  /** Whether a call that took this long counts against one of its conditions on latency. */
  boolean isSlow(long latencyNanos) {
    return (slowRate > 0 && latencyNanos >= slow.toNanos())
        || (!meanLatency.isZero() && latencyNanos >= meanLatency.toNanos());
  }

  BreakerOpenReason reason() {
    List<BreakerOpenReason> set = new ArrayList<>();
    if (consecutiveFailures > 0) {
      set.add(BreakerOpenReason.CONSECUTIVE_FAILURES);
    }
    if (errorRate > 0) {
      set.add(BreakerOpenReason.ERROR_RATE);
    }
    if (slowRate > 0) {
      set.add(BreakerOpenReason.SLOW_RATE);
    }
    if (!meanLatency.isZero()) {
      set.add(BreakerOpenReason.MEAN_LATENCY);
    }
    return set.size() == 1 ? set.get(0) : BreakerOpenReason.COMBINATION;
  }
}
