package dev.weir.limit;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * How many new keys each client has brought to a table in the last period or two: a count-min
 * sketch of two rows. Thread-safe; a count that is lost as a period turns does no harm.
 */
final class NewKeyCounts {
  private static final int WIDTH_BITS = 12;
  private static final int WIDTH = 1 << WIDTH_BITS;

  /** The two rows, and then the total. */
  private volatile AtomicIntegerArray current = new AtomicIntegerArray(2 * WIDTH + 1);

  private volatile AtomicIntegerArray previous = new AtomicIntegerArray(2 * WIDTH + 1);
  private volatile long periodEnd;
  private final long period;

  NewKeyCounts(long period, long now) {
    this.period = period;
    this.periodEnd = now + period;
  }

  /**
   * Counts one more, and gives the client's count less what collisions may have added to it.
   *
   * @param client a hash under a secret seed
   */
  long add(long client, long now) {
    if (now >= periodEnd) {
      turn(now);
    }
    int first = (int) client & (WIDTH - 1);
    int second = WIDTH + ((int) (client >>> WIDTH_BITS) & (WIDTH - 1));
    return Math.min(add(first), add(second)) - 2 * add(2 * WIDTH) / WIDTH;
  }

  private long add(int index) {
    return Integer.toUnsignedLong(current.incrementAndGet(index))
        + Integer.toUnsignedLong(previous.get(index));
  }

  private synchronized void turn(long now) {
    if (now >= periodEnd) {
      previous = current;
      current = new AtomicIntegerArray(2 * WIDTH + 1);
      periodEnd = now + period;
    }
  }
}
