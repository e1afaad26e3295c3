package dev.weir.forecast;

import java.util.Arrays;

/** The values that a predictor has been told, for looking up the same time in earlier cycles. */
final class RecentSeriesValues {
  private static final int CYCLES_SEARCHED = 8;

  private double[] values = new double[256];
  private int size;

  void add(double value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, 2 * size);
    }
    values[size++] = value;
  }

  /**
   * The median of the latest {@code count} values that lie whole periods before the step {@code
   * lead} after the last one, or {@code otherwise} if none is known.
   */
  double sameTime(int lead, int period, int count, double otherwise) {
    double[] found = new double[count];
    int n = 0;
    long index = size - 1L + lead - (long) period * ((lead + period - 1) / period);
    for (int tried = 0; index >= 0 && n < count && tried < CYCLES_SEARCHED; tried++) {
      if (!Double.isNaN(values[(int) index])) {
        found[n++] = values[(int) index];
      }
      index -= period;
    }
    Arrays.sort(found, 0, n);
    return n == 0 ? otherwise : (found[(n - 1) / 2] + found[n / 2]) / 2;
  }
}
