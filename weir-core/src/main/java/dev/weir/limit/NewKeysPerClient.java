package dev.weir.limit;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * How many new keys each client has brought to a table in the last period or two: a count-min
 * sketch of two rows. Thread-safe; a count that is lost as a period turns does no harm.
 */
final class NewKeysPerClient {
  private static final int WIDTH_BITS = 12;
  private static final int WIDTH = 1 << WIDTH_BITS;
  private static final int TOTAL = 2 * WIDTH;

  /** The two rows, and then the total. */
  private volatile AtomicIntegerArray current = new AtomicIntegerArray(TOTAL + 1);

  private volatile AtomicIntegerArray previous = new AtomicIntegerArray(TOTAL + 1);
  private volatile long periodEnd;
  private final long period;

  NewKeysPerClient(long period, long now) {
    this.period = period;
    this.periodEnd = now + period;
  }

  /**
   * Counts one more, unless the client's count, less what collisions may have added to it, has
   * reached the allowance. A key that is rejected is not counted, so the client recovers as soon as
   * its allowance grows.
   *
   * @param client a hash under a secret seed
   */
  boolean tryAdd(long client, long allowance, long now) {
    if (now >= periodEnd) {
      turn(now);
    }
    int first = (int) client & (WIDTH - 1);
    int second = WIDTH + ((int) (client >>> WIDTH_BITS) & (WIDTH - 1));
    if (Math.min(count(first), count(second)) - 2 * count(TOTAL) / WIDTH >= allowance) {
      return false;
    }
    AtomicIntegerArray counts = current;
    counts.incrementAndGet(first);
    counts.incrementAndGet(second);
    counts.incrementAndGet(TOTAL);
    return true;
  }

  private long count(int index) {
    return Integer.toUnsignedLong(current.get(index)) + Integer.toUnsignedLong(previous.get(index));
  }

  private synchronized void turn(long now) {
    if (now >= periodEnd) {
      previous = current;
      current = new AtomicIntegerArray(TOTAL + 1);
      periodEnd = now + period;
    }
  }
}
