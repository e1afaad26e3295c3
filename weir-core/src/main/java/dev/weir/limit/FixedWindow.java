package dev.weir.limit;

import java.io.IOException;

/** A count for each window of the clock. The receipt is the window's number. */
final class FixedWindow extends CountingAlgorithm {
  private static final int WINDOW = 0;
  private static final int USED = 1;

  private final WallClockWindows windows;

  FixedWindow(WallClockWindows windows) {
    this.windows = windows;
  }

  @Override
  int words() {
    return 2;
  }

  @Override
  long settle(CounterArray cells, int cell, long now) {
    long window = windows.numberAt(now);
    if (cells.get(cell, WINDOW) != window) {
      cells.set(cell, WINDOW, window);
      cells.set(cell, USED, 0);
    }
    return cells.get(cell, USED);
  }

  @Override
  long timeUntil(CounterArray cells, int cell, long target, long now) {
    return windows.timeLeft(cells.get(cell, WINDOW), now);
  }

  @Override
  long take(CounterArray cells, int cell, long cost, long serial, long now) {
    cells.set(cell, USED, cells.get(cell, USED) + cost);
    return cells.get(cell, WINDOW);
  }

  @Override
  void release(CounterArray cells, int cell, long permits) {
    cells.set(cell, USED, cells.get(cell, USED) - permits);
  }

  @Override
  void save(Varints.VarintWriter out, long now) {
    windows.save(out, now);
  }

  @Override
  void restore(Varints.VarintReader in, long now) throws IOException {
    windows.restore(in, now);
  }

  @Override
  void giveBack(CounterArray cells, int cell, Charge charge, long now) {
    if (cells.get(cell, WINDOW) == charge.receipt) {
      cells.set(cell, USED, Math.max(0, cells.get(cell, USED) - charge.cost));
    }
  }
}
