package dev.weir.gateway.metrics;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * Counts with a row for each loop, which alone writes it, while any thread may read. The arrays
 * have no wrappers, since with thousands of routes each would be a miss in the processor's cache.
 */
final class PerLoopCounters {
  private static final VarHandle ROW = MethodHandles.arrayElementVarHandle(long[][].class);
  private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(long[].class);

  private static final long[] EMPTY = {};

  private PerLoopCounters() {}

  static long[][] of(int loops) {
    long[][] rows = new long[loops][];
    Arrays.fill(rows, EMPTY);
    return rows;
  }

  static void publish(long[][] rows, int loop, long[] row) {
    ROW.setRelease(rows, loop, row);
  }

  static void add(long[] row, int cell, long amount) {
    CELL.setOpaque(row, cell, row[cell] + amount);
  }

  /** Empty until that loop has published one. */
  static long[] row(long[][] rows, int loop) {
    return (long[]) ROW.getAcquire(rows, loop);
  }

  static long cell(long[] row, int cell) {
    return (long) CELL.getOpaque(row, cell);
  }
}
