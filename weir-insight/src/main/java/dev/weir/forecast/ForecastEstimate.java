package dev.weir.forecast;

/**
 * A forecast of one value. It is about as likely to fall above {@code expected} as below, and
 * should fall from {@code low} to {@code high} 95 times in 100.
 */
public record ForecastEstimate(double expected, double low, double high) {
  /** The share of values that an interval is meant to hold. */
  static final double LEVEL = 0.95;
}
