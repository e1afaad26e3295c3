package dev.weir.limit;

import java.util.function.IntConsumer;

/**
 * Cells found by hash, with linear probing and no tombstones. It is resized to 64% full and grows
 * at 80%, so a bucket's 40 bytes come to between 50 and 63 for each key.
 */
final class KeyTable {
  static final int ABSENT = -1;

  private static final int MIN_CELLS = 4;

  /** The keys that are compared to choose one to drop. */
  private static final int SAMPLE = 8;

  private final CountingAlgorithm algorithm;
  private CounterArray cells;
  private int size;

  KeyTable(CountingAlgorithm algorithm) {
    this.algorithm = algorithm;
    this.cells = new CounterArray(MIN_CELLS, algorithm);
  }

  CounterArray cells() {
    return cells;
  }

  int size() {
    return size;
  }

  int find(long hash) {
    for (int cell = home(hash); ; cell = next(cell)) {
      long found = cells.hash(cell);
      if (found == hash) {
        return cell;
      }
      if (found == 0) {
        return ABSENT;
      }
    }
  }

  /** Whether {@link #resize} must come before the next {@link #add}. */
  boolean isCrowded() {
    return (size + 1L) * 5 > cells.count() * 4L;
  }

  /** Adds a key that is absent, with a copy of some cell as its state. */
  int add(long hash, CounterArray from, int fromCell) {
    int cell = home(hash);
    while (cells.hash(cell) != 0) {
      cell = next(cell);
    }
    cells.copy(cell, from, fromCell);
    cells.setHash(cell, hash);
    size++;
    return cell;
  }

  /** Frees a cell, and moves back the keys that probed past it. */
  void remove(int cell) {
    int hole = cell;
    for (int at = next(hole); cells.hash(at) != 0; at = next(at)) {
      if (distance(home(cells.hash(at)), at) >= distance(hole, at)) {
        cells.copy(hole, cells, at);
        hole = at;
      }
    }
    cells.free(hole);
    size--;
  }

  void removeIdle(long now) {
    for (int cell = 0; cell < cells.count(); cell++) {
      while (cells.hash(cell) != 0 && algorithm.settle(cells, cell, now) == 0) {
        remove(cell);
      }
    }
  }

  /** Grows a table that is nearly crowded, and shrinks one that is mostly empty. */
  void resize() {
    if (wantedCells(size) > cells.count() || isSparse()) {
      resizeFor(size);
    }
  }

  /** Makes room for so many keys, which are no fewer than it has. */
  void resizeFor(int keys) {
    CounterArray old = cells;
    cells = new CounterArray(wantedCells(keys), algorithm);
    size = 0;
    for (int cell = 0; cell < old.count(); cell++) {
      if (old.hash(cell) != 0) {
        add(old.hash(cell), old, cell);
      }
    }
    old.release();
  }

  /** Visits the cells whose {@link #bits} are at least {@code from} and less than {@code to}. */
  void forEachBetween(long from, long to, IntConsumer visitor) {
    int count = cells.count();
    int first = (int) ((from * count) >>> 32);
    int homes = (int) (((to - 1) * count) >>> 32) - first + 1;
    int cell = first;
    for (int step = 0; step < count && (step < homes || cells.hash(cell) != 0); step++) {
      long hash = cells.hash(cell);
      if (hash != 0 && bits(hash) >= from && bits(hash) < to) {
        visitor.accept(cell);
      }
      cell = next(cell);
    }
  }

  /**
   * Removes a key that has used under half its allowance, if it finds one: the least used of a few.
   * The search starts where the newcomer belongs. A hand that went round would leave the cells
   * ahead of it ever fuller, and probes there ever longer.
   *
   * @param rate the newcomer's, which bounds each allowance in case the limit has been lowered
   * @return the number of cells looked at, which is at most {@code budget}
   */
  int removeLight(long hash, Rate rate, int budget, long now) {
    int lightest = ABSENT;
    double least = 0.5;
    int steps = 0;
    int limit = Math.min(budget, cells.count());
    for (int cell = home(hash); steps < limit && least > 0; cell = next(cell)) {
      if (cells.hash(cell) != 0) {
        long allowance =
            Math.min(algorithm.capacity(cells.rate(cell), 1), algorithm.capacity(rate, 1));
        double share = (double) algorithm.settle(cells, cell, now) / allowance;
        if (share < least) {
          least = share;
          lightest = cell;
          limit = Math.min(limit, steps + SAMPLE);
        }
      }
      steps++;
    }
    if (lightest != ABSENT) {
      remove(lightest);
      if (isSparse()) {
        resize();
      }
    }
    return steps;
  }

  /** A place among so many. */
  static int place(long hash, int places) {
    return (int) ((bits(hash) * places) >>> 32);
  }

  /** The 32 bits below those that chose the segment. */
  private static long bits(long hash) {
    return (hash << SegmentedKeyTable.SEGMENT_BITS) >>> 32;
  }

  private static int wantedCells(int keys) {
    return MIN_CELLS + (int) (keys * 25L / 16);
  }

  private boolean isSparse() {
    return wantedCells(size) < cells.count() / 3;
  }

  private int home(long hash) {
    return place(hash, cells.count());
  }

  private int next(int cell) {
    return cell + 1 == cells.count() ? 0 : cell + 1;
  }

  private int distance(int from, int to) {
    return to >= from ? to - from : to - from + cells.count();
  }
}
