package dev.weir;

import static java.util.Objects.requireNonNull;

import dev.weir.limit.Algorithm;
import dev.weir.limit.KeyTableMemoryBudget;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Allows so many permits in a period: in all, or {@linkplain #forKey(CharSequence) for each key}.
 *
 * <pre>{@code
 * RateLimiter limiter = RateLimiter.tokenBucket(100, Duration.ofSeconds(1)).build();
 * Decision decision = limiter.forKey(user).tryAcquire();
 * if (decision.refused()) { return tooManyRequests(decision.retryAfter()); }
 * }</pre>
 *
 * <p>A call gets all of its permits or none, and a refusal costs nothing. Permits are never lent: a
 * call for more than the limit ever holds is refused as {@link Decision.Reason#TOO_LARGE}. A number
 * of permits outside 1 to 10<sup>12</sup> is an {@link IllegalArgumentException}.
 *
 * <p>A {@linkplain Builder#shared shared} limiter's methods may also wait for the store, for its
 * timeout at most. Only {@code tryAcquireAsync} never blocks there.
 */
public final class RateLimiter {
  private final LocalLimit limit;
  private final Rate rate;
  private final long key;

  private RateLimiter(LocalLimit limit, Rate rate, long key) {
    this.limit = limit;
    this.rate = rate;
    this.key = key;
  }

  /** Never more than {@code count} in any stretch of {@code period}: a policy's default. */
  public static Builder slidingWindow(long count, Duration period) {
    return new Builder(Algorithm.SLIDING_WINDOW, count, period(period));
  }

  /** Starts with a {@linkplain Builder#burst burst}, and refills evenly. The fastest algorithm. */
  public static Builder tokenBucket(long count, Duration period) {
    return new Builder(Algorithm.TOKEN_BUCKET, count, period(period));
  }

  /** Evenly spaced, with no burst. A call of any size passes once those before it have drained. */
  public static Builder leakyBucket(long count, Duration period) {
    return new Builder(Algorithm.LEAKY_BUCKET, count, period(period));
  }

  /** {@code count} in each window of the {@linkplain Builder#zone local} clock, such as a day. */
  public static Builder fixedWindow(long count, Duration period) {
    return new Builder(Algorithm.FIXED_WINDOW, count, period(period));
  }

  /** A fixed window of one calendar month. */
  public static Builder monthly(long count) {
    return new Builder(Algorithm.FIXED_WINDOW, count, Period.ofMonths(1));
  }

  /**
   * This limit as one key meets it. Each key has an allowance of its own, apart from that of the
   * limiter with no key. The result is a cheap view: ask for it on each call, and keep no map. Call
   * it again on the result for a key of several parts.
   *
   * <p>Only a secret 64-bit hash of the key is kept, and only until the key is idle.
   */
  public RateLimiter forKey(CharSequence key) {
    return new RateLimiter(limit, rate, limit.fingerprint(this.key, requireNonNull(key, "key")));
  }

  /** The same for a number. The key {@code 7} is not the key {@code "7"}. */
  public RateLimiter forKey(long key) {
    return new RateLimiter(limit, rate, limit.fingerprint(this.key, key));
  }

  /**
   * A view of the same counters with another count for the same period, as for a customer's plan.
   * What was used stays used. A token bucket's burst becomes the new count.
   */
  public RateLimiter withCount(long count) {
    return new RateLimiter(limit, rate(limit.algorithm, count, rate.period(), 0), key);
  }

  /** The same for a token bucket, with a burst. */
  public RateLimiter withCount(long count, long burst) {
    Rate other =
        rate(limit.algorithm, count, rate.period(), ArgumentChecks.permits("burst", burst));
    return new RateLimiter(limit, other, key);
  }

  /** Takes one permit if it is free now. In memory, a grant allocates nothing. */
  public Decision tryAcquire() {
    return limit.take(key, rate, 1);
  }

  /** Takes so many permits if they are free now. */
  public Decision tryAcquire(long permits) {
    return limit.take(key, rate, ArgumentChecks.permits("permits", permits));
  }

  /** As {@link #tryAcquire(long, Duration)}, for one permit. */
  public Reservation tryAcquire(Duration maxWait) throws InterruptedException {
    return tryAcquire(1, maxWait);
  }

  /**
   * Takes permits, and blocks until they may be used. It refuses as soon as it knows that the wait
   * would be longer than {@code maxWait}. A bucket serves those who wait in order. A window keeps
   * no order: all ask again when permits are due.
   *
   * @throws InterruptedException after {@linkplain Reservation#cancel giving the permits back}
   */
  public Reservation tryAcquire(long permits, Duration maxWait) throws InterruptedException {
    return waitFor(permits, maxWait).block();
  }

  /** As {@link #tryAcquireAsync(long, Duration)}, for one permit. */
  public CompletableFuture<Reservation> tryAcquireAsync(Duration maxWait) {
    return tryAcquireAsync(1, maxWait);
  }

  /**
   * As {@link #tryAcquire(long, Duration)}, without blocking. A refusal completes the future
   * normally. Cancelling it, or timing it out, {@linkplain Reservation#cancel gives the permits
   * back}.
   */
  public CompletableFuture<Reservation> tryAcquireAsync(long permits, Duration maxWait) {
    return waitFor(permits, maxWait).future();
  }

  /** Takes permits that are free now, with a receipt to cancel or settle them by. */
  public Reservation reserve(long permits) {
    return reserve(permits, Duration.ZERO);
  }

  /**
   * Takes permits that will be free within {@code maxWait}, and leaves the {@linkplain
   * Reservation#delay waiting} to the caller. Only a bucket can promise permits ahead; a window
   * grants those that are free now, or refuses.
   */
  public Reservation reserve(long permits, Duration maxWait) {
    ArgumentChecks.permits("permits", permits);
    return limit.reserve(key, rate, permits, ArgumentChecks.waitNanos(maxWait)).join();
  }

  private PendingRateDecision waitFor(long permits, Duration maxWait) {
    ArgumentChecks.permits("permits", permits);
    return new PendingRateDecision(limit, key, rate, permits, ArgumentChecks.waitNanos(maxWait));
  }

  private static Period period(Duration period) {
    return Period.of(ArgumentChecks.time("period", period));
  }

  /** A burst of zero is one that was not given. */
  private static Rate rate(Algorithm algorithm, long count, Period period, long burst) {
    ArgumentChecks.permits("count", count);
    ArgumentChecks.that(
        burst == 0 || algorithm == Algorithm.TOKEN_BUCKET, "only a token bucket has a burst");
    long usual = algorithm == Algorithm.LEAKY_BUCKET ? 1 : count;
    return new Rate(count, period, burst == 0 ? usual : burst);
  }

  /** A limiter's settings. A value out of range is an {@link IllegalArgumentException}. */
  public static final class Builder {
    private final Algorithm algorithm;
    private Rate rate;
    private ZoneId zone = ZoneOffset.UTC;
    private int maxKeys = LimitCounters.DEFAULT_MAX_KEYS;
    private Clock clock = Clock.system();
    private @Nullable LimitStore store;
    private String name = "";
    private LimitStore.OnFailure onFailure = LimitStore.OnFailure.LOCAL;

    private Builder(Algorithm algorithm, long count, Period period) {
      this.algorithm = algorithm;
      this.rate = rate(algorithm, count, period, 0);
    }

    /** The most that a token bucket holds, and what it starts with. The default is the count. */
    public Builder burst(long burst) {
      rate = rate(algorithm, rate.count(), rate.period(), ArgumentChecks.permits("burst", burst));
      return this;
    }

    /** The time zone whose clock a fixed window follows. The default is UTC. */
    public Builder zone(ZoneId zone) {
      ArgumentChecks.that(algorithm == Algorithm.FIXED_WINDOW, "only a fixed window has a zone");
      this.zone = requireNonNull(zone, "zone").normalized();
      return this;
    }

    /**
     * The most keys in memory; the default is a million. A full table drops only keys that have
     * used under half their allowance. Failing that, newcomers share counters and may be refused
     * early.
     */
    public Builder maxKeys(int maxKeys) {
      this.maxKeys = ArgumentChecks.upTo("maxKeys", maxKeys, 100_000_000);
      return this;
    }

    /** The clock to count and wait by. A shared limiter has the store's, and takes no other. */
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /**
     * Counts in a store, with every limiter there of the same name, algorithm, period and zone.
     * While the store is unavailable, it counts {@linkplain LimitStore.OnFailure#LOCAL its own
     * share}.
     */
    public Builder shared(LimitStore store, String name) {
      return shared(store, name, LimitStore.OnFailure.LOCAL);
    }

    /** The same, with a choice of what to do while the store is unavailable. */
    public Builder shared(LimitStore store, String name, LimitStore.OnFailure onFailure) {
      ArgumentChecks.that(!requireNonNull(name, "name").isBlank(), "a shared limiter needs a name");
      this.store = requireNonNull(store, "store");
      this.name = name;
      this.onFailure = requireNonNull(onFailure, "onFailure");
      return this;
    }

    /** A new limiter. Unless it is shared, it has counters of its own and nothing is used. */
    public RateLimiter build() {
      ArgumentChecks.that(
          store == null || clock.equals(Clock.system()),
          "a shared limiter counts on its store's clock; leave out clock() or shared()");
      LimitCounters counters = new LimitCounters(algorithm, rate.period(), zone, maxKeys, clock);
      if (maxKeys == LimitCounters.DEFAULT_MAX_KEYS) {
        KeyTableMemoryBudget.ofHeap().shareAmong(List.of(counters));
      }
      LocalLimit limit =
          store == null
              ? new LocalLimit(algorithm, counters, clock)
              : new SharedLimit(algorithm, counters, zone, store, name, onFailure);
      return new RateLimiter(limit, rate, LimitCounters.NO_KEY);
    }
  }
}
