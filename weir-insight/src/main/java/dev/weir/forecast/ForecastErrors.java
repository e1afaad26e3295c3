package dev.weir.forecast;

import java.util.Arrays;

/**
 * How far recent forecasts at one lead were off, on the scale of {@link SquareRootScale}. Their
 * outer quantiles make the interval, so it assumes no distribution and may be lopsided.
 */
final class ForecastErrors {
  /** With fewer, even the largest miss is passed more often than the interval allows. */
  static final int ENOUGH = 39;

  private static final int KEPT = 2016;
  private static final int KEPT_FROM_OTHER_MODELS = 300;
  private static final int SORTS_PER_TURNOVER = 32;

  /** The forecasts of the next {@code lead} steps, by step modulo the lead. */
  private final double[] awaited;

  private final double[] recent = new double[KEPT];
  private int step;
  private long count;
  private long countBeforeThisModel;
  private long sortedAt;
  private double below;
  private double above;

  ForecastErrors(int lead) {
    awaited = new double[lead];
    Arrays.fill(awaited, Double.NaN);
  }

  int lead() {
    return awaited.length;
  }

  long count() {
    return count;
  }

  /** Takes the forecast made just before a step, and that step's value. */
  void record(double forecast, double value) {
    awaited[(step + lead() - 1) % lead()] = forecast;
    double miss = SquareRootScale.of(value) - SquareRootScale.of(awaited[step]);
    step = (step + 1) % lead();
    if (!Double.isNaN(miss)) {
      recent[(int) (count++ % KEPT)] = miss;
    }
  }

  /** The misses so far were another model's. They stand in until this one has enough of its own. */
  void changeModel() {
    countBeforeThisModel = count;
  }

  ForecastEstimate around(double expected) {
    long wanted = Math.max(KEPT_FROM_OTHER_MODELS, count - countBeforeThisModel);
    int kept = (int) Math.min(Math.min(count, KEPT), wanted);
    if (count - sortedAt > kept / SORTS_PER_TURNOVER) {
      sort(kept);
    }
    double root = SquareRootScale.of(expected);
    if (count == 0) {
      // Nothing is known of the misses yet, so they may be as large as the value.
      return new ForecastEstimate(
          expected, expected - Math.abs(expected), expected + Math.abs(expected));
    }
    return new ForecastEstimate(
        expected,
        Math.min(expected, SquareRootScale.undo(root + below)),
        Math.max(expected, SquareRootScale.undo(root + above)));
  }

  private void sort(int kept) {
    double[] sorted = new double[kept];
    Arrays.setAll(sorted, i -> recent[(int) ((count - 1 - i) % KEPT)]);
    Arrays.sort(sorted);
    if (kept < ENOUGH) {
      above = Math.max(-sorted[0], sorted[kept - 1]) * (1 + 2.0 / kept);
      below = -above;
    } else {
      int rank = Math.max(1, (int) ((kept + 1) * (1 - ForecastEstimate.LEVEL) / 2));
      below = sorted[rank - 1];
      above = sorted[kept - rank];
    }
    sortedAt = count;
  }
}
