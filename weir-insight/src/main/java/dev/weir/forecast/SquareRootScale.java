package dev.weir.forecast;

import java.util.Arrays;

/**
 * The scale that models and intervals work on. Busy hours are noisier than quiet ones, and square
 * roots even that out. Unlike logarithms, they take zero and do not depend on the series' unit.
 */
final class SquareRootScale {
  private SquareRootScale() {}

  static double of(double value) {
    return Math.copySign(Math.sqrt(Math.abs(value)), value);
  }

  static double[] of(TimeSeries series) {
    return Arrays.stream(series.values()).map(SquareRootScale::of).toArray();
  }

  static double undo(double root) {
    return root * Math.abs(root);
  }
}
