package dev.weir.scale.learn;

import dev.weir.limit.Rate;
import java.util.stream.LongStream;

/**
 * How a learning limit's use is cut up in time. Steps start at multiples of their length since the
 * epoch, so every node has the same ones.
 *
 * @param windowMillis what use is added up over: the time in which the limit's allowance becomes
 *     whole, so that a bucket's burst is not taken for its rate
 * @param stepMillis one point of the history, which is the step's busiest window
 * @param periods in a window
 */
record UsageTimeSteps(long windowMillis, long stepMillis, double periods) {
  static final long LEAST_STEP_MILLIS = 300_000;
  private static final long DAY_MILLIS = 86_400_000;

  static UsageTimeSteps of(Rate rate) {
    double period = rate.period().nanos() / 1e6;
    double refill = period * Math.max(1, (double) rate.burst() / rate.count());
    long window = Math.max(1000, Math.min(DAY_MILLIS, Math.round(refill)));
    long step =
        LongStream.of(5, 15, 30, 60, 120, 180, 360, 720)
            .map(minutes -> minutes * 60_000)
            .filter(length -> length >= window)
            .findFirst()
            .orElse(DAY_MILLIS);
    return new UsageTimeSteps(window, step, window / period);
  }

  long stepAt(long epochMillis) {
    return Math.floorDiv(epochMillis, stepMillis);
  }
}
