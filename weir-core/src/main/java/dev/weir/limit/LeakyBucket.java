package dev.weir.limit;

/** A bucket with no burst: a charge goes through once all before it have drained. */
final class LeakyBucket extends TokenBucket {
  LeakyBucket(long period) {
    super(period);
  }

  @Override
  long capacity(Rate rate, long cost) {
    return cost;
  }

  /** The places left in the queue. */
  @Override
  long remaining(CounterArray cells, int cell, long used, Rate rate, long maxWait) {
    long count = cells.rate(cell).count();
    long places = 1 + ExactMath.quotient(maxWait, count, cells.get(cell, PART), period);
    return Math.max(0, Math.min(rate.burst(), places - used));
  }
}
