package dev.weir.limit;

/**
 * A log of charges, each in use until one period after it was made. The receipt is that expiry.
 *
 * <p>Above a count of 128, times round up to 1/128 of the period and equal times share an entry, so
 * a log holds about 128 entries whatever the count (twice that just after a count has crossed 128).
 * A log of one entry lives in the cell. Short of {@link KeyTableMemoryBudget}, a charge joins the
 * newest entry, which then expires with it.
 */
final class SlidingWindow extends CountingAlgorithm {
  private static final int EXACT_UP_TO = 128;

  /** When the newest entry expires. */
  private static final int LAST = 0;

  private static final int USED = 1;

  private final long period;
  private final long tick;

  SlidingWindow(long period) {
    this.period = period;
    this.tick = (period + EXACT_UP_TO - 1) / EXACT_UP_TO;
  }

  @Override
  int words() {
    return 2;
  }

  @Override
  long settle(CounterArray cells, int cell, long now) {
    if (cells.get(cell, LAST) <= now) {
      return empty(cells, cell);
    }
    SlidingWindowLog log = cells.log(cell);
    long used = cells.get(cell, USED) - (log == null ? 0 : log.expire(now));
    cells.set(cell, USED, used);
    return used;
  }

  @Override
  long timeUntil(CounterArray cells, int cell, long target, long now) {
    SlidingWindowLog log = cells.log(cell);
    return log == null
        ? timeUntilReset(cells, cell, now)
        : log.expiryOf(cells.get(cell, USED) - target) - now;
  }

  @Override
  long timeUntilReset(CounterArray cells, int cell, long now) {
    return cells.get(cell, LAST) - now;
  }

  @Override
  long take(CounterArray cells, int cell, long cost, long serial, long now) {
    long used = cells.get(cell, USED);
    long last = cells.get(cell, LAST);
    long time = cells.rate(cell).count() <= EXACT_UP_TO ? now : (now + tick - 1) / tick * tick;
    // An exact time can come before one that a larger count rounded up. The log stays in order.
    long expiry = Math.max(last, time + period);
    SlidingWindowLog log = cells.log(cell);
    if (log == null && used > 0 && expiry != last && !memory.shared().isExhausted()) {
      log = new SlidingWindowLog();
      log.add(last, used);
      cells.setLog(cell, log);
    }
    if (log != null && log.isFull() && expiry != last) {
      addToFull(cells, log, expiry, cost);
    } else if (log != null) {
      log.add(expiry, cost);
    }
    cells.set(cell, LAST, expiry);
    cells.set(cell, USED, used + cost);
    return expiry;
  }

  private void addToFull(CounterArray cells, SlidingWindowLog log, long expiry, long cost) {
    if (memory.shared().isFull()) {
      log.postponeLast(expiry);
    }
    int before = SlidingWindowLog.bytesOf(log);
    log.add(expiry, cost);
    cells.grow(SlidingWindowLog.bytesOf(log) - before);
  }

  @Override
  void giveBack(CounterArray cells, int cell, Charge charge, long now) {
    long used = cells.get(cell, USED);
    SlidingWindowLog log = cells.log(cell);
    if (log != null) {
      used -= log.remove(charge.receipt, charge.cost);
    } else if (cells.get(cell, LAST) == charge.receipt) {
      used -= charge.cost;
    }
    if (used <= 0) {
      empty(cells, cell);
      return;
    }
    cells.set(cell, USED, used);
    if (log != null) {
      cells.set(cell, LAST, log.lastExpiry());
    }
  }

  @Override
  void release(CounterArray cells, int cell, long permits) {
    long used = cells.get(cell, USED) - permits;
    SlidingWindowLog log = cells.log(cell);
    if (used == 0) {
      empty(cells, cell);
      return;
    }
    cells.set(cell, USED, used);
    if (log != null) {
      log.removeOldest(permits);
    }
  }

  @Override
  void resume(CounterArray cells, int cell, long shift) {
    if (cells.get(cell, USED) > 0) {
      cells.set(cell, LAST, cells.get(cell, LAST) + shift);
    }
    SlidingWindowLog log = cells.log(cell);
    if (log != null) {
      log.shift(shift);
    }
  }

  private static long empty(CounterArray cells, int cell) {
    cells.set(cell, LAST, 0);
    cells.set(cell, USED, 0);
    cells.setLog(cell, null);
    return 0;
  }
}
