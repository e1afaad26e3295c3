package dev.weir.limit;

/**
 * The token bucket. Its level, the permits in use, drains by {@code count} in each period and is
 * held as an exact fraction: {@code USED - PART / period} at time {@code AT}.
 *
 * <p>This admits exactly what GCRA does. GCRA's one number, the time when the bucket is full again,
 * was rejected: it rounds unless the count divides the period, must be rescaled when the count
 * changes, and overflows for a large burst at a slow rate.
 */
class TokenBucket extends CountingAlgorithm {
  private static final int AT = 0;
  private static final int USED = 1;
  static final int PART = 2;

  /** A running total of costs, which tells a refund how much was taken after its charge. */
  private static final int TAKEN = 3;

  final long period;

  TokenBucket(long period) {
    this.period = period;
  }

  @Override
  final int words() {
    return 4;
  }

  @Override
  long capacity(Rate rate, long cost) {
    return rate.burst();
  }

  @Override
  final long settle(CounterArray cells, int cell, long now) {
    long used = cells.get(cell, USED);
    long elapsed = now - cells.get(cell, AT);
    cells.set(cell, AT, now);
    if (used == 0 || elapsed == 0) {
      return used;
    }
    long count = cells.rate(cell).count();
    long part = cells.get(cell, PART);
    long drained = ExactMath.quotient(elapsed, count, part, period);
    return setLevel(cells, cell, used - drained, elapsed * count + part - drained * period);
  }

  @Override
  final long timeUntil(CounterArray cells, int cell, long target, long now) {
    long count = cells.rate(cell).count();
    long excess = cells.get(cell, USED) - target;
    return ExactMath.quotient(excess, period, count - 1 - cells.get(cell, PART), count);
  }

  @Override
  final long take(CounterArray cells, int cell, long cost, long serial, long now) {
    long used = cells.get(cell, USED);
    long taken = used == 0 ? serial : cells.get(cell, TAKEN) + cost;
    cells.set(cell, USED, used + cost);
    cells.set(cell, TAKEN, taken);
    return taken;
  }

  /**
   * Had the charge never been made, the bucket might have stood full for a while and lost that
   * refill, so the whole cost is not always owed. Two amounts surely are: the part of the level
   * that is older than every later charge, and the cost less all refill since. The larger goes
   * back.
   */
  @Override
  final void giveBack(CounterArray cells, int cell, Charge charge, long now) {
    long used = cells.get(cell, USED);
    long part = cells.get(cell, PART);
    long later = cells.get(cell, TAKEN) - charge.receipt;
    // Those who wait behind keep their times, so a newcomer would be let through beside them.
    boolean othersWait = later > 0 && charge.maxWait > 0 && used > capacity(charge.rate, 1);
    if (later < 0 || othersWait) {
      return;
    }
    if (later == 0) {
      cells.set(cell, TAKEN, charge.receipt - charge.cost);
    }
    if (used - charge.cost > later) {
      setLevel(cells, cell, used - charge.cost, part);
      return;
    }
    long elapsed = Math.max(0, now - charge.takenAt);
    long count = Math.max(charge.rate.count(), cells.rate(cell).count());
    long refilled = ExactMath.quotient(elapsed, count, 0, period);
    if (refilled < charge.cost) {
      used -= charge.cost - refilled;
      part -= elapsed * count - refilled * period;
      if (part < 0) {
        used++;
        part += period;
      }
    }
    setLevel(cells, cell, Math.min(used, later), used > later ? 0 : part);
  }

  @Override
  final void release(CounterArray cells, int cell, long permits) {
    setLevel(cells, cell, cells.get(cell, USED) - permits, cells.get(cell, PART));
  }

  /** No receipt outlives its process, so the running total starts again. */
  @Override
  final void resume(CounterArray cells, int cell, long shift) {
    cells.set(cell, AT, cells.get(cell, AT) + shift);
    cells.set(cell, TAKEN, 0);
  }

  private static long setLevel(CounterArray cells, int cell, long used, long part) {
    cells.set(cell, USED, Math.max(0, used));
    cells.set(cell, PART, used > 0 ? part : 0);
    return Math.max(0, used);
  }
}
