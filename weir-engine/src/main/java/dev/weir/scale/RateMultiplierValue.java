package dev.weir.scale;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.policy.Limit;

/**
 * How many times its usual rate a request gets.
 *
 * @param endsAt when the counter that it governs stops applying, or {@link #NEVER}
 */
public record RateMultiplierValue(double times, long endsAt) {
  public static final long NEVER = Long.MAX_VALUE;
  public static final RateMultiplierValue ONE = new RateMultiplierValue(1, NEVER);

  /** Scales the count and the burst. What had room for one request keeps it, and 0 stays 0. */
  public Rate applyTo(Rate rate, Limit limit) {
    boolean leaky = limit.algorithm() == Algorithm.LEAKY_BUCKET;
    return new Rate(
        scale(rate.count(), limit.cost()),
        rate.period(),
        leaky ? rate.burst() : scale(rate.burst(), limit.cost()));
  }

  public RateMultiplierValue sharedBy(int nodes) {
    return nodes <= 1 ? this : new RateMultiplierValue(times / nodes, endsAt);
  }

  private long scale(long count, long cost) {
    return Math.max(Math.min(count, cost), Math.min(Math.round(count * times), Rate.MAX_COUNT));
  }
}
