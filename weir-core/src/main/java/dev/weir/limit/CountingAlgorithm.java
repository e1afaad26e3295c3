package dev.weir.limit;

import dev.weir.time.Clock;
import java.io.IOException;
import java.time.ZoneId;

/**
 * One algorithm's arithmetic, as functions of a cell, a rate, a cost and the time.
 *
 * <p>Times are microseconds and never go back for a cell. Every stored number is whole and, like
 * every result, exact in a double, so that a script in a shared store can give the same replies. A
 * cell of zeros is an idle key. {@link #settle} comes first, with the same {@code now} as the calls
 * that follow it.
 */
abstract class CountingAlgorithm {
  /** The wait of a cost that can never fit. */
  static final long NEVER = Long.MAX_VALUE;

  /** What its table's cells take. Each table has a algorithm instance of its own. */
  final KeyTableMemoryShare memory = new KeyTableMemoryShare();

  static CountingAlgorithm of(Algorithm algorithm, Period period, ZoneId zone, Clock clock) {
    long micros = (period.nanos() + 999) / 1000;
    return switch (algorithm) {
      case SLIDING_WINDOW -> new SlidingWindow(micros);
      case TOKEN_BUCKET -> new TokenBucket(micros);
      case LEAKY_BUCKET -> new LeakyBucket(micros);
      case FIXED_WINDOW -> new FixedWindow(new WallClockWindows(period, zone, clock));
      case IN_FLIGHT -> new InFlightCounter();
    };
  }

  /** The words of state in a cell. */
  abstract int words();

  /** Brings a cell up to now, at the rate that it records, and returns the permits in use. */
  abstract long settle(CounterArray cells, int cell, long now);

  /** How long until at most {@code target} permits are in use, where more are in use now. */
  abstract long timeUntil(CounterArray cells, int cell, long target, long now);

  /**
   * Uses permits, and returns the receipt that {@link #giveBack} needs.
   *
   * @param serial a running total of costs that takes in every earlier charge of this key
   * @param now when they count as used, which for a lease is its end
   */
  abstract long take(CounterArray cells, int cell, long cost, long serial, long now);

  /** Returns as much of a charge as can go back without creating a permit. */
  abstract void giveBack(CounterArray cells, int cell, Charge charge, long now);

  /** Frees so many of the permits in use, the oldest first. */
  abstract void release(CounterArray cells, int cell, long permits);

  /** Readies a restored cell, whose times are so much later on this process's clock. */
  void resume(CounterArray cells, int cell, long shift) {}

  /** Saves what it keeps outside the cells. */
  void save(Varints.VarintWriter out, long now) {}

  void restore(Varints.VarintReader in, long now) throws IOException {}

  /** The most permits that may be in use once a charge of this cost has been let through. */
  long capacity(Rate rate, long cost) {
    return rate.count();
  }

  /** The permits that could still be taken now, given those in use. */
  long remaining(CounterArray cells, int cell, long used, Rate rate, long maxWait) {
    return Math.max(0, capacity(rate, 1) - used);
  }

  /** How long until nothing is in use, where something is. */
  long timeUntilReset(CounterArray cells, int cell, long now) {
    return timeUntil(cells, cell, 0, now);
  }
}
