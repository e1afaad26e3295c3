package dev.weir.limit;

import java.time.Duration;

/**
 * An allowance of {@code count} permits in each {@code period}.
 *
 * @param burst the most that a token bucket holds, and the most that any limit reports as left: a
 *     policy gives a leaky bucket 1, and any other algorithm its {@code count}
 */
public record Rate(long count, Period period, long burst) {
  /** The largest count, burst or cost. */
  public static final long MAX_COUNT = 1_000_000_000_000L;

  public static final Duration MIN_PERIOD = Duration.ofMillis(1);
  public static final Duration MAX_PERIOD = Duration.ofDays(3660);

  public static Rate of(long count, Duration period) {
    return new Rate(count, Period.of(period), count);
  }

  /** The allowance of an {@link Algorithm#IN_FLIGHT} limit, whose period means nothing. */
  public static Rate inFlight(long count) {
    return of(count, Duration.ofSeconds(1));
  }

  /** Whether a charge of this cost is refused whatever has been used, so that no count matters. */
  public boolean neverFits(Algorithm algorithm, long cost) {
    return count == 0 || (algorithm != Algorithm.LEAKY_BUCKET && cost > burst);
  }

  /** One node's part of it, which still fits a charge of this cost if the whole does. */
  public Rate shareOf(int nodes, long cost) {
    if (nodes == 1) {
      return this;
    }
    long least = Math.min(cost, burst);
    return new Rate(
        Math.max(count / nodes, Math.min(count, least)), period, Math.max(burst / nodes, least));
  }
}
