package dev.weir.forecast;

import java.time.Duration;
import java.util.Arrays;

/**
 * Values at regular times, with NaN where one is missing. Immutable. {@link SeriesCsv} reads one.
 */
public final class TimeSeries {
  static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
  static final long WEEK_MILLIS = 7 * DAY_MILLIS;

  private final long startMillis;
  private final long stepMillis;
  private final double[] values;

  /** Value {@code i} is at {@code startMillis + i * stepMillis}, counted from the epoch. */
  public TimeSeries(long startMillis, long stepMillis, double[] values) {
    if (stepMillis <= 0 || Arrays.stream(values).anyMatch(Double::isInfinite)) {
      throw new IllegalArgumentException("A series needs a positive step and finite values");
    }
    this.startMillis = startMillis;
    this.stepMillis = stepMillis;
    this.values = values.clone();
  }

  public long startMillis() {
    return startMillis;
  }

  public long stepMillis() {
    return stepMillis;
  }

  /** The number of steps, gaps included. */
  public int size() {
    return values.length;
  }

  /** The number of steps that have a value. */
  int known() {
    return (int) Arrays.stream(values).filter(Double::isFinite).count();
  }

  public double value(int index) {
    return values[index];
  }

  public double[] values() {
    return values.clone();
  }

  /** The time of a step, which may lie past the end. */
  public long millisAt(int index) {
    return startMillis + index * stepMillis;
  }

  /** The steps from {@code from} up to, and not including, {@code to}. */
  TimeSeries slice(int from, int to) {
    return new TimeSeries(millisAt(from), stepMillis, Arrays.copyOfRange(values, from, to));
  }

  /** The whole number of steps nearest to a length of time, and at least one. */
  int stepsIn(long millis) {
    return (int) Math.max(1, Math.round((double) millis / stepMillis));
  }
}
