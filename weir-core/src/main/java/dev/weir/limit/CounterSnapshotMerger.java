package dev.weir.limit;

import org.jspecify.annotations.Nullable;

/** Charges live counters with what another process used between two of its snapshots. */
public final class CounterSnapshotMerger {
  /** A prime above any table's size. Keys that were added in the table's order would clump. */
  private static final long STRIDE = 2_654_435_761L;

  private CounterSnapshotMerger() {}

  /**
   * All three must share an algorithm, a period and a seed. The charges count as made now, and a
   * refund between the snapshots is not repeated, so no permit comes of it.
   *
   * @param earlier null if nothing had been used
   */
  public static void charge(
      LimitCounters live, @Nullable LimitCounters earlier, LimitCounters later) {
    SegmentedKeyTable start =
        earlier == null
            ? new SegmentedKeyTable(later.keys.algorithm(), later.period(), 0)
            : earlier.keys;
    for (int i = 0; i < SegmentedKeyTable.SEGMENTS; i++) {
      KeyTableSegment after = later.keys.existing(i);
      if (after != null) {
        long now = live.clock.nanos() / 1000;
        KeyTableSegment before = start.segmentAt(i);
        before.advance(now);
        after.advance(now);
        chargeKeys(live.keys.segmentAt(i), before, after);
        chargeSpares(live.keys.segmentAt(i), before, after);
      }
    }
  }

  private static void chargeKeys(
      KeyTableSegment live, KeyTableSegment before, KeyTableSegment after) {
    CounterArray cells = after.table().cells();
    for (long i = 0; i < cells.count(); i++) {
      int cell = (int) (i * STRIDE % cells.count());
      long hash = cells.hash(cell);
      long more = hash == 0 ? 0 : after.usedBy(hash) - before.usedBy(hash);
      if (more > 0) {
        live.lock();
        try {
          live.advance(after.now());
          live.seek(hash, cells.rate(cell));
          live.take(cells.rate(cell), more);
        } finally {
          live.unlock();
        }
      }
    }
  }

  /** If {@code max_keys} differs, a spare charges each one that any of its keys now falls on. */
  private static void chargeSpares(
      KeyTableSegment live, KeyTableSegment before, KeyTableSegment after) {
    int count = after.spares().count();
    for (int spare = 0; spare < count; spare++) {
      int earlier = (int) ((long) spare * before.spares().count() / count);
      long more = after.usedOfSpare(spare) - before.usedOfSpare(earlier);
      if (more > 0) {
        live.lock();
        try {
          live.advance(after.now());
          live.widenSpares(count);
          long own = live.spares().count();
          for (long at = spare * own / count; at * count < (spare + 1) * own; at++) {
            live.takeFromSpare((int) at, after.spares().rate(spare), more);
          }
        } finally {
          live.unlock();
        }
      }
    }
  }
}
