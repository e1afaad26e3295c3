package dev.weir.scale.learn;

import java.util.Arrays;

/**
 * A limit's past use: for each step of the clock, the peak in one of the limit's periods, or NaN
 * where that is not known. Immutable. It holds four weeks, or 120 steps if that is longer.
 */
public final class UsageHistory {
  private static final long KEPT_MILLIS = 28 * 86_400_000L;
  private static final int LEAST_KEPT = 120;

  private final long stepMillis;

  /** The number of the first step since the epoch. */
  private final long first;

  private final double[] values;

  private UsageHistory(long stepMillis, long first, double[] values) {
    this.stepMillis = stepMillis;
    this.first = first;
    this.values = values;
  }

  public static UsageHistory empty(long stepMillis) {
    return new UsageHistory(stepMillis, 0, new double[0]);
  }

  public long stepMillis() {
    return stepMillis;
  }

  public long startMillis() {
    return first * stepMillis;
  }

  public long endMillis() {
    return (first + values.length) * stepMillis;
  }

  public double[] values() {
    return values.clone();
  }

  /** How many steps are not gaps. */
  public int known() {
    return (int) Arrays.stream(values).filter(value -> !Double.isNaN(value)).count();
  }

  /** How far back from its end it can reach. */
  public long reachMillis() {
    return Math.max(KEPT_MILLIS, LEAST_KEPT * stepMillis);
  }

  /** With one more step. Any later ones, which a clock that was set back leaves, stay. */
  UsageHistory with(long step, double value) {
    long end = Math.max(step + 1, first + values.length);
    boolean outOfReach = (end - step) * stepMillis > reachMillis();
    return new UsageHistory(stepMillis, step, new double[] {value})
        .filledFrom(
            startMillis(), stepMillis, values, outOfReach ? step * stepMillis : endMillis());
  }

  /**
   * With its gaps filled from another history, as {@link #filledFrom(long, long, double[], long)}.
   */
  public UsageHistory filledFrom(UsageHistory other) {
    return filledFrom(other.startMillis(), other.stepMillis, other.values, other.endMillis());
  }

  /**
   * With its gaps, and the time around it, filled from rows of any regular length. A step takes the
   * highest row that overlaps it. Rows that end after {@code untilMillis} are left out.
   */
  public UsageHistory filledFrom(
      long rowsStartMillis, long rowMillis, double[] rows, long untilMillis) {
    long past = Math.min(rows.length, Math.floorDiv(untilMillis - rowsStartMillis, rowMillis));
    if (past <= 0) {
      return this;
    }
    long end = Math.floorDiv(rowsStartMillis + past * rowMillis - 1, stepMillis) + 1;
    long from = Math.floorDiv(rowsStartMillis, stepMillis);
    if (values.length > 0) {
      end = Math.max(end, first + values.length);
      from = Math.min(from, first);
    }
    from = Math.max(from, end - reachMillis() / stepMillis);
    double[] merged = new double[(int) (end - from)];
    Arrays.fill(merged, Double.NaN);
    for (int row = 0; row < past; row++) {
      long at = rowsStartMillis + row * rowMillis;
      long last = Math.floorDiv(at + rowMillis - 1, stepMillis);
      for (long step = Math.max(from, Math.floorDiv(at, stepMillis)); step <= last; step++) {
        int i = (int) (step - from);
        merged[i] = Double.isNaN(merged[i]) || rows[row] > merged[i] ? rows[row] : merged[i];
      }
    }
    for (int i = (int) Math.min(values.length, Math.max(0, from - first)); i < values.length; i++) {
      if (!Double.isNaN(values[i])) {
        merged[(int) (first + i - from)] = values[i];
      }
    }
    return trimmed(from, merged);
  }

  /** The steps that had ended by then, and are still in reach. */
  public UsageHistory asOf(long epochMillis) {
    long end = Math.floorDiv(epochMillis, stepMillis) - first;
    int to = (int) Math.max(0, Math.min(values.length, end));
    int from = (int) Math.max(0, Math.min(to, end - reachMillis() / stepMillis));
    return trimmed(first + from, Arrays.copyOfRange(values, from, to));
  }

  private UsageHistory trimmed(long start, double[] all) {
    int from = 0;
    int to = all.length;
    while (from < to && Double.isNaN(all[from])) {
      from++;
    }
    while (from < to && Double.isNaN(all[to - 1])) {
      to--;
    }
    return new UsageHistory(stepMillis, start + from, Arrays.copyOfRange(all, from, to));
  }
}
