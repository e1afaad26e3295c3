package dev.weir.limit;

/**
 * A share of one limit's keys, under one lock. Every method needs that lock. {@link #seek} selects
 * a key, and the methods after it act on that key.
 *
 * <p>A key with no cell of its own is judged by a spare cell that its hash picks. Spares are idle,
 * and there is just one, until the table has no room for a newcomer. Then they are the overflow
 * counters. A key that gets a cell starts from a copy of its spare, so what it spent there is not
 * forgiven.
 */
final class KeyTableSegment extends SpinLock {
  private final SegmentedKeyTable keys;
  private final CountingAlgorithm algorithm;
  private final KeyTable table;
  private CounterArray spares;

  /** The latest time that any thread has brought, so that time never goes back for a cell. */
  private long now;

  private long nextSweep;
  private long serial;

  /** The changes that {@link #serial} does not show: refunds and new rates. */
  private long otherEdits;

  private long hash;
  private boolean onSpare;
  private int cell;
  private long used;

  KeyTableSegment(SegmentedKeyTable keys, CountingAlgorithm algorithm) {
    this.keys = keys;
    this.algorithm = algorithm;
    this.table = new KeyTable(algorithm);
    this.spares = new CounterArray(1, algorithm);
  }

  long now() {
    return now;
  }

  /** Moves the time on, and now and then lets go of idle keys. */
  void advance(long time) {
    now = Math.max(now, time);
    if (now >= nextSweep) {
      sweep();
    }
  }

  /**
   * Selects a key, and settles it at its old rate before it takes on this one. That is all that a
   * refusal changes, and without it the promised wait would be wrong.
   */
  void seek(long hash, Rate rate) {
    select(hash, table.find(hash));
    // Keys that share a spare refill it at the slowest of their rates, so none frees another.
    boolean faster = onSpare && used > 0 && rate.count() > spares.rate(cell).count();
    if (!faster && rate.count() > 0 && cells().setRate(cell, rate) && used > 0) {
      otherEdits++;
    }
  }

  /** How long until the cost fits, or {@link CountingAlgorithm#NEVER}. */
  long waitFor(Rate rate, long cost) {
    long room = algorithm.capacity(rate, cost) - cost;
    if (room < 0 || rate.count() == 0) {
      return CountingAlgorithm.NEVER;
    }
    return used <= room ? 0 : algorithm.timeUntil(cells(), cell, room, now);
  }

  /** Charges the key, whether or not the cost fits, and returns the receipt. */
  long take(Rate rate, long cost) {
    return take(rate, cost, 0);
  }

  /** The same for permits that a sliding window is to date so much later than now. */
  long take(Rate rate, long cost, long ahead) {
    if (onSpare) {
      place(rate);
    }
    used += cost;
    serial += cost;
    return algorithm.take(cells(), cell, cost, serial, now + ahead);
  }

  /** Charges the key or, for a negative number, frees its oldest permits. */
  void adjust(Rate rate, long permits, long ahead) {
    if (permits > 0) {
      take(rate, permits, ahead);
    } else if (permits < 0 && used > 0 && !onSpare) {
      otherEdits++;
      algorithm.release(cells(), cell, Math.min(used, -permits));
      used -= Math.min(used, -permits);
    }
  }

  /**
   * Makes the key's use what a shared store has said, unless the table has no room for it.
   *
   * @param resetIn when the store expects none of it to count any more
   */
  void assume(Rate rate, long permits, long resetIn) {
    if (onSpare && permits > 0 && !findRoom(rate)) {
      return;
    }
    long early = resetIn - rate.period().nanos() / 1000;
    adjust(rate, permits - used, algorithm instanceof SlidingWindow ? Math.min(0, early) : 0);
  }

  long used() {
    return used;
  }

  /** A wait as its caller must count it, from a time that may be behind this segment's. */
  long delayNanos(long wait, long nowNanos) {
    return wait == 0 ? 0 : (now + wait) * 1000 - nowNanos;
  }

  /** Notes that the key was refused. */
  void refused() {
    if (onSpare && used > 0) {
      keys.countOverflow();
    }
  }

  boolean onSpare() {
    return onSpare;
  }

  long remaining(Rate rate, long maxWait) {
    return rate.count() == 0 ? 0 : algorithm.remaining(cells(), cell, used, rate, maxWait);
  }

  long timeUntilReset() {
    return used == 0 ? 0 : algorithm.timeUntilReset(cells(), cell, now);
  }

  /** Returns a charge to the cell that it was taken from. No key is selected afterwards. */
  void giveBack(Charge charge) {
    select(charge.hash, charge.onSpare ? KeyTable.ABSENT : table.find(charge.hash));
    if (used > 0 && onSpare == charge.onSpare) {
      otherEdits++;
      algorithm.giveBack(cells(), cell, charge, now);
      if (!onSpare && algorithm.settle(table.cells(), cell, now) == 0) {
        table.remove(cell);
        keys.release(1);
      }
    }
  }

  KeyTable table() {
    return table;
  }

  long edits() {
    return serial + otherEdits;
  }

  /** Selects a key, and leaves its rate as it is. */
  long usedBy(long hash) {
    select(hash, table.find(hash));
    return used;
  }

  /** Selects a key, as {@link #usedBy} does. */
  CounterReading read(long hash) {
    return usedBy(hash) == 0
        ? CounterReading.IDLE
        : new CounterReading(used, cells().rate(cell).count(), timeUntilReset() * 1000);
  }

  /** Drops the selected key's own cell. No key is selected afterwards. */
  void forget() {
    if (!onSpare) {
      otherEdits++;
      table.remove(cell);
      keys.release(1);
    }
  }

  CounterArray spares() {
    return spares;
  }

  /** Turns the one idle spare into so many overflow counters, unless there are some already. */
  void widenSpares(int count) {
    if (spares.count() == 1) {
      replaceSpares(count);
    }
  }

  long usedOfSpare(int spare) {
    return algorithm.settle(spares, spare, now);
  }

  void takeFromSpare(int spare, Rate rate, long cost) {
    if (usedOfSpare(spare) == 0 || rate.count() < spares.rate(spare).count()) {
      spares.setRate(spare, rate);
    }
    serial += cost;
    algorithm.take(spares, spare, cost, serial, now);
  }

  private CounterArray cells() {
    return onSpare ? spares : table.cells();
  }

  private void select(long hash, int found) {
    this.hash = hash;
    onSpare = found == KeyTable.ABSENT;
    cell = onSpare ? KeyTable.place(hash, spares.count()) : found;
    used = algorithm.settle(cells(), cell, now);
  }

  /** Gives the selected key a cell of its own, or else an overflow counter. */
  private void place(Rate rate) {
    if (findRoom(rate)) {
      return;
    }
    keys.countOverflow();
    if (spares.count() == 1) {
      widenSpares(keys.overflowCells());
      seek(hash, rate);
    }
  }

  private boolean findRoom(Rate rate) {
    if (table.isCrowded()) {
      removeIdle();
    }
    if (!keys.admit(this, hash, rate)) {
      return false;
    }
    SlidingWindowLog log = spares.log(cell);
    cell = table.add(hash, spares, cell);
    onSpare = false;
    table.cells().setRate(cell, rate);
    table.cells().setLog(cell, log == null ? null : log.copy());
    return true;
  }

  private void sweep() {
    nextSweep = now + keys.sweepInterval();
    removeIdle();
    for (int spare = 0; spare < spares.count(); spare++) {
      if (algorithm.settle(spares, spare, now) > 0) {
        return;
      }
    }
    if (spares.count() > 1) {
      replaceSpares(1);
    }
  }

  private void replaceSpares(int count) {
    spares.release();
    spares = new CounterArray(count, algorithm);
  }

  private void removeIdle() {
    int before = table.size();
    table.removeIdle(now);
    keys.release(before - table.size());
    table.resize();
  }
}
