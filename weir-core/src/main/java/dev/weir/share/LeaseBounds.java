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

  /** Whether the charge's limit has any slack. Every other limit is exact. */
  static boolean appliesTo(Charge charge) {
    Algorithm algorithm = ForwardingSharedStore.key(charge).space().algorithm();
    return charge.rate().burst() >= MIN_BURST
        && charge.maxWaitMicros() == 0
        && !charge.isVerbatim()
        && algorithm != Algorithm.LEAKY_BUCKET
        && algorithm != Algorithm.IN_FLIGHT;
  }

  /** The most that one node may hold, which dwindles to nothing as the limit runs out. */
  static long lease(Rate rate, long remaining, int nodes) {
    return Math.min(rate.burst() / 100, remaining * FLEET_PERCENT / (100L * Math.max(1, nodes)));
  }

  /**
   * How long a node that is refused again and again may leave the bucket alone. A fast bucket's
   * wait is shorter than a call, so without this all of a flood would reach the store. No permit is
   * lost, since it stays in the bucket. The node uses its own 1%, as it holds no lease, or what the
   * leases of a large fleet leave over.
   */
  static long pauseNanos(Charge charge, int nodes) {
    if (!appliesTo(charge)
        || ForwardingSharedStore.key(charge).space().algorithm() != Algorithm.TOKEN_BUCKET) {
      return 0;
    }
    Rate rate = charge.rate();
    long percent = Math.max(1, Math.min(FLEET_PERCENT, nodes - FLEET_PERCENT));
    long permits = rate.burst() / 100 * percent;
    return (long) ((double) permits * rate.period().nanos() / rate.count());
  }
}
