package dev.weir.scale.learn;

import java.util.Collection;
import java.util.Comparator;
import java.util.Map;

/**
 * The ordinary use in one step, as one node saw it.
 *
 * @param peaks each ordinary key's busiest window; a limit without {@code per} has one key
 * @param invalid whether the step says nothing of what ordinary clients want
 * @param brief whether this node missed most of the step, which the fleet's others may not have
 */
record UsageSample(
    UsageTimeSteps timeSteps, long step, Map<Long, Double> peaks, boolean invalid, boolean brief) {
  private static final int FEW_KEYS = 20;
  private static final int KEYS_FOR_EACH_OUTLIER = 200;

  /** A busy key's use in one period, or NaN for a gap. */
  double value() {
    return isGap() ? Double.NaN : valueOf(busy(peaks.values()));
  }

  boolean isGap() {
    return invalid || brief;
  }

  double valueOf(double peak) {
    return peak > 0 ? peak / timeSteps.periods() : Double.NaN;
  }

  /** The highest but for one in 200, and for at least one if there are many; 0 of none. */
  static double busy(Collection<Double> amounts) {
    int size = amounts.size();
    int outliers = size < FEW_KEYS ? 0 : Math.max(1, size / KEYS_FOR_EACH_OUTLIER);
    return amounts.stream().sorted(Comparator.reverseOrder()).skip(outliers).findFirst().orElse(0d);
  }
}
