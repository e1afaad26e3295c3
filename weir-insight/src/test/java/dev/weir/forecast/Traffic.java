package dev.weir.forecast;

import java.time.Instant;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Generated series of half-hour steps, from a Monday's midnight. */
final class Traffic {
  static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
  static final long STEP = 1_800_000;
  static final int DAY = 48;
  static final int WEEK = 7 * DAY;

  private Traffic() {}

  static TimeSeries series(int size, IntToDoubleFunction value) {
    return new TimeSeries(START, STEP, IntStream.range(0, size).mapToDouble(value).toArray());
  }

  /** 400 at midnight, and at noon 1,600, or 800 at weekends. */
  static double usual(int step) {
    double wave = 1 - StrictMath.cos(2 * Math.PI * step / DAY);
    return 400 + wave * (step % WEEK < 5 * DAY ? 600 : 200);
  }

  /** The usual values with 5% of noise. */
  static double[] noisy(int size, long seed) {
    Random random = new Random(seed);
    return series(size, i -> usual(i) * (1 + 0.05 * random.nextGaussian())).values();
  }

  static TimeSeries series(double[] values) {
    return new TimeSeries(START, STEP, values);
  }
}
