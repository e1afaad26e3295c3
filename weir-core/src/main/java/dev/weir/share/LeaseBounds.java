package dev.weir.share;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.Rate;

/**
 * How far a large limit may stray from exact. Together, the permits on lease and those that a
 * remembered refusal keeps back stay within 1% of the burst for each node.
 */
final class LeaseBounds {
  private static final long MIN_BURST = 200;

  /** The share of a burst that a whole fleet may have on lease. */
  private static final int FLEET_PERCENT = 10;

  private LeaseBounds() {}

  /**
   * Whether the charge's limit may be leased. A window whose cost is settled afterwards may not: a
   * node would go on admitting requests from its lease after another node had spent the budget.
   */
  static boolean appliesTo(Charge charge) {
    Algorithm algorithm = DelegatingSharedStore.key(charge).space().algorithm();
    return charge.rate().burst() >= MIN_BURST
        && charge.maxWaitMicros() == 0
        && !charge.isDirect()
        && (algorithm == Algorithm.TOKEN_BUCKET
            || (isWindow(algorithm) && !charge.costIsEstimate()));
  }

  /** The most that one node may hold, which dwindles to nothing as the limit runs out. */
  static long lease(Rate rate, long remaining, int nodes) {
    return Math.min(rate.burst() / 100, remaining * FLEET_PERCENT / (100L * Math.max(1, nodes)));
  }

  /**
   * This node's part, for an outage, of what the store's reply to a charge says is left. Of a
   * leased window, the other nodes have probably taken another lease each by the time that an
   * outage starts, so those are left out and the part rounds down. Any other part rounds up, so
   * that a small limit's last permits can be used.
   */
  static long outageShare(Charge decided, int nodes) {
    long remaining = decided.remaining();
    if (!appliesTo(decided) || !isWindow(DelegatingSharedStore.key(decided).space().algorithm())) {
      return (remaining + nodes - 1) / nodes;
    }
    return (remaining - (nodes - 1) * lease(decided.rate(), remaining, nodes)) / nodes;
  }

  private static boolean isWindow(Algorithm algorithm) {
    return algorithm == Algorithm.SLIDING_WINDOW || algorithm == Algorithm.FIXED_WINDOW;
  }

  /**
   * How long a node that is refused again and again may leave the bucket alone. A fast bucket's
   * wait is shorter than a call, so without this all of a flood would reach the store. No permit is
   * lost, since it stays in the bucket. The node uses its own 1%, as it holds no lease, or what the
   * leases of a large fleet leave over.
   */
  static long pauseNanos(Charge charge, int nodes) {
    if (!appliesTo(charge)
        || DelegatingSharedStore.key(charge).space().algorithm() != Algorithm.TOKEN_BUCKET) {
      return 0;
    }
    Rate rate = charge.rate();
    long percent = Math.max(1, Math.min(FLEET_PERCENT, nodes - FLEET_PERCENT));
    long permits = rate.burst() / 100 * percent;
    return (long) ((double) permits * rate.period().nanos() / rate.count());
  }
}
