package dev.weir.engine.limit;

import dev.weir.limit.Charge;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.scale.RateMultiplierValue;
import org.jspecify.annotations.Nullable;

/** One limit's charge on one request, with what the ticket must remember of it. */
public final class LimitCharge extends Charge {
  public final CompiledLimit limit;

  /** The rate to tell the client of. */
  public final Rate rate;

  /** Whether the request lacks the key, and {@code missing: refuse} applies. */
  public final boolean keyless;

  final long key;

  /** How much longer its counter applies, which only a warm-up's ever stops doing. */
  private final long lastsNanos;

  /** What the call turned out to cost, or -1 while that is not known. */
  long used = -1;

  /** The shared charge that the store could not decide, and must be charged later. */
  @Nullable LimitCharge inPlaceOf;

  private LimitCharge(CompiledLimit limit, long key, Rate rate, boolean keyless, long lastsNanos) {
    this(limit, key, rate, keyless, lastsNanos, limit.limit().cost(), limit.maxWaitNanos);
  }

  private LimitCharge(
      CompiledLimit limit,
      long key,
      Rate rate,
      boolean keyless,
      long lastsNanos,
      long cost,
      long maxWaitNanos) {
    super(
        limit.countersFor(rate),
        key,
        keyless ? new Rate(0, rate.period(), 0) : rate,
        cost,
        keyless ? 0 : Math.min(maxWaitNanos, lastsNanos),
        limit.limit().shadow());
    this.limit = limit;
    this.key = key;
    this.lastsNanos = lastsNanos;
    this.rate = rate;
    this.keyless = keyless;
    if (limit.limit().settle() != null) {
      markCostAsEstimate();
    }
  }

  static LimitCharge of(CompiledLimit limit, long key, Rate rate) {
    return new LimitCharge(limit, key, rate, false, RateMultiplierValue.NEVER);
  }

  /**
   * The same charge at another rate. If that has an end, it is counted apart from those with other
   * ends, and holds no request past it, where the request would go beside those that come later.
   */
  LimitCharge at(Rate other, long endsAt, long now) {
    if (endsAt != RateMultiplierValue.NEVER) {
      return new LimitCharge(limit, (key ^ endsAt) | Long.MIN_VALUE, other, false, endsAt - now);
    }
    return sharedAlike(of(limit, key, other));
  }

  /**
   * The same charge for each of a decision query's hits, which waits only if the proxy that asks
   * would.
   */
  LimitCharge under(DecisionServiceQuery query) {
    long wait = query.mayWait() ? limit.maxWaitNanos : 0;
    if (query.hits() == 1 && wait == limit.maxWaitNanos) {
      return this;
    }
    long cost =
        (long)
            Math.min(
                (double) cost() * Math.max(1, Math.abs(query.hits())), (double) Rate.MAX_COUNT);
    return sharedAlike(new LimitCharge(limit, key, rate, keyless, lastsNanos, cost, wait));
  }

  private LimitCharge sharedAlike(LimitCharge charge) {
    SharedCounterKey shared = sharedKey();
    if (shared != null) {
      charge.share(shared);
      charge.prefer(preferredKey());
    }
    return charge;
  }

  /** A charge that can never fit, so that it is refused like any other. */
  static LimitCharge keyless(CompiledLimit limit, Rate rate) {
    return new LimitCharge(limit, LimitCounters.NO_KEY, rate, true, RateMultiplierValue.NEVER);
  }

  /** The same charge on this node's share of the rate, which always has room for one request. */
  LimitCharge ownShare(int nodes) {
    Rate share = rate.shareOf(nodes, cost());
    LimitCharge own =
        new LimitCharge(
            limit, key, share, false, RateMultiplierValue.NEVER, cost(), maxWaitMicros() * 1000);
    own.inPlaceOf = this;
    return own;
  }

  /** What remains charged once the request has ended. */
  long finalCost() {
    return used >= 0 ? used : cost();
  }

  /** The key as every node that shares the limit knows it. */
  long fleetKey() {
    SharedCounterKey shared = sharedKey();
    return shared == null ? key : shared.fingerprint();
  }

  /** Whole seconds until this limit would pass the request: 0 if it would now, -1 if never. */
  public long retrySeconds() {
    long nanos = retryNanos();
    if (nanos > 0 && nanos > lastsNanos - maxWaitMicros() * 1000) {
      nanos = lastsNanos;
    }
    return nanos < 0 ? -1 : RetryAfterSeconds.roundUp(nanos);
  }

  public long fullResetNanos() {
    return Math.min(resetNanos(), lastsNanos);
  }

  /** Whether a response should speak of this limit in place of the other. */
  public boolean isTighterThan(LimitCharge other) {
    if (violated() != other.violated()) {
      return violated();
    }
    if (keyless != other.keyless) {
      return keyless;
    }
    return remaining() != other.remaining()
        ? remaining() < other.remaining()
        : fullResetNanos() > other.fullResetNanos();
  }
}
