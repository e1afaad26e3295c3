package dev.weir.limit;

/**
 * One node's share of a fleet's counter, kept in the table of a charge's own {@link LimitCounters}.
 * That table decides while the store is unavailable, so it starts from what the store last said.
 */
public final class OutageLocalShare {
  private OutageLocalShare() {}

  /** Leaves this node so many permits, as its part of what the store has just said is left. */
  public static void follow(Charge decided, long left, int nodes, long nowNanos) {
    Rate share = decided.rate.shareOf(nodes, decided.cost);
    // A key that is in use must have a place, however little of it is this node's.
    long least = decided.remaining() < decided.rate.burst() ? 1 : 0;
    long used = Math.max(least, share.burst() - left);
    KeyTableSegment segment = select(decided, share, nowNanos);
    try {
      segment.assume(share, used, decided.resetNanos() / 1000);
    } finally {
      segment.unlock();
    }
  }

  /** The permits of this node's share that are in use. */
  public static long used(Charge charge, int nodes, long nowNanos) {
    KeyTableSegment segment = select(charge, charge.rate.shareOf(nodes, charge.cost), nowNanos);
    try {
      return segment.used();
    } finally {
      segment.unlock();
    }
  }

  /** Counts permits against this node's share, whether or not they fit. */
  public static void take(Charge charge, long permits, int nodes, long nowNanos) {
    Rate share = charge.rate.shareOf(nodes, charge.cost);
    KeyTableSegment segment = select(charge, share, nowNanos);
    try {
      segment.take(share, permits);
    } finally {
      segment.unlock();
    }
  }

  /**
   * Fills the result of a charge that the store was not asked about with what this node last knew
   * of it.
   */
  public static void estimate(Charge charge, int nodes, long nowNanos) {
    Rate share = charge.rate.shareOf(nodes, charge.cost);
    KeyTableSegment segment = select(charge, share, nowNanos);
    try {
      long remaining = Math.min(charge.rate.burst(), segment.remaining(share, 0) * nodes);
      charge.setResult(false, 0, remaining, segment.timeUntilReset());
    } finally {
      segment.unlock();
    }
  }

  /** The caller must unlock the segment. */
  private static KeyTableSegment select(Charge charge, Rate share, long nowNanos) {
    KeyTableSegment segment = charge.segment;
    segment.lock();
    segment.advance(nowNanos / 1000);
    segment.seek(charge.hash, share);
    return segment;
  }
}
