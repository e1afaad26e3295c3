package dev.weir.forecast;

/**
 * A fitted model that follows a series. It is told values one at a time and holds no reference to
 * the series, so it cannot look ahead.
 */
interface Predictor {
  /** Moves on one step. NaN is a gap. */
  void observe(double value);

  /** The value {@code lead} steps after the last one, from 1 to the horizon it was fitted for. */
  double predict(int lead);

  /** What fitting settled on, in a few words. */
  String description();
}
