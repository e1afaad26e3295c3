package dev.weir.engine;

import dev.weir.limit.Charge;
import dev.weir.limit.Counters;
import dev.weir.limit.Rate;

/** One limit's charge on one request, with what the ticket must remember of it. */
final class Claim extends Charge {
  final LimitPlan limit;

  /** The rate to tell the caller of. */
  final Rate rate;

  /** Whether the request lacks the key, and {@code missing: refuse} applies. */
  final boolean keyless;

  private final long key;

  /** What the call turned out to cost, or -1 while that is not known. */
  long used = -1;

  private Claim(LimitPlan limit, long key, Rate rate, boolean keyless) {
    super(
        limit.countersFor(rate),
        key,
        keyless ? new Rate(0, rate.period(), 0) : rate,
        limit.limit().cost(),
        keyless ? 0 : limit.maxWaitNanos,
        limit.limit().shadow());
    this.limit = limit;
    this.key = key;
    this.rate = rate;
    this.keyless = keyless;
  }

  static Claim of(LimitPlan limit, long key, Rate rate) {
    return new Claim(limit, key, rate, false);
  }

  /** A claim that can never fit, so that it is refused like any other. */
  static Claim keyless(LimitPlan limit, Rate rate) {
    return new Claim(limit, Counters.NO_KEY, rate, true);
  }

  /** The same claim on this node's share of the rate, which always has room for one request. */
  Claim ownShare(int nodes) {
    long least = Math.min(cost(), rate.burst());
    long count = Math.max(rate.count() / nodes, Math.min(rate.count(), least));
    return of(limit, key, new Rate(count, rate.period(), Math.max(rate.burst() / nodes, least)));
  }

  /** Whole seconds until this limit would pass the request: 0 if it would now, -1 if never. */
  long retrySeconds() {
    long nanos = retryNanos();
    return nanos < 0 ? -1 : Ticket.wholeSeconds(nanos);
  }

  /** Whether an answer should speak of this limit in place of the other. */
  boolean isTighterThan(Claim other) {
    if (violated() != other.violated()) {
      return violated();
    }
    if (keyless != other.keyless) {
      return keyless;
    }
    return remaining() != other.remaining()
        ? remaining() < other.remaining()
        : resetNanos() > other.resetNanos();
  }
}
