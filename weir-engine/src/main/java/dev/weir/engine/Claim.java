package dev.weir.engine;

import dev.weir.limit.Charge;
import dev.weir.limit.Counters;
import dev.weir.limit.Rate;

/** A charge, with the limit that it is for. */
final class Claim extends Charge {
  final LimitPlan limit;

  /** The limit's rate for this client. */
  final Rate rate;

  /** Whether the request lacks a key that the limit insists on. */
  final boolean keyless;

  /** Whether this node's counters decide it, because the engine's store failed to. */
  boolean local;

  private Claim(
      LimitPlan limit, Counters counters, long key, Rate rate, long maxWaitNanos, boolean keyless) {
    super(
        counters,
        key,
        keyless ? new Rate(0, rate.period(), 0) : rate,
        limit.limit().cost(),
        maxWaitNanos,
        limit.limit().shadow());
    this.limit = limit;
    this.rate = rate;
    this.keyless = keyless;
  }

  static Claim of(LimitPlan limit, Counters counters, long key, Rate rate, long maxWaitNanos) {
    return new Claim(limit, counters, key, rate, maxWaitNanos, false);
  }

  /** A claim on an allowance of nothing, so that it is refused and reported like any other. */
  static Claim keyless(LimitPlan limit, Counters counters, Rate rate) {
    return new Claim(limit, counters, Counters.NO_KEY, rate, 0, true);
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
