package dev.weir.forecast;

import java.util.Arrays;

/** Statistics that pass over gaps and are not moved by a spike. Those of nothing are zero. */
final class RobustStatistics {
  private final double[] sorted;

  RobustStatistics(double[] values) {
    sorted = Arrays.stream(values).filter(Double::isFinite).toArray();
    Arrays.sort(sorted);
  }

  double median() {
    int n = sorted.length;
    return n == 0 ? 0 : (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
  }

  /** Of the values that have half the sample on each side, the one nearest to a hint. */
  double medianNearest(double hint) {
    int n = sorted.length;
    return n == 0 ? hint : Math.max(sorted[(n - 1) / 2], Math.min(sorted[n / 2], hint));
  }

  int size() {
    return sorted.length;
  }

  /** The mean distance from the median, less the farthest tenth. */
  double spread() {
    double median = median();
    return Arrays.stream(sorted)
        .map(value -> Math.abs(value - median))
        .sorted()
        .limit(sorted.length - sorted.length / 10)
        .average()
        .orElse(0);
  }

  /** The value, drawn in to the range that holds all but the outermost hundredths. */
  double tamed(double value) {
    int n = sorted.length;
    int outer = (n + 90) / 100;
    return n == 0 ? value : Math.max(sorted[outer], Math.min(sorted[n - 1 - outer], value));
  }

  static double clip(double value, double bound) {
    return Math.max(-bound, Math.min(bound, value));
  }
}
