package dev.weir.limit;

import dev.weir.time.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/**
 * Saves counters while they are in use, and restores them in another process.
 *
 * <p>Cells move when a table grows or loses a key, so a segment is walked by ranges of hashes, and
 * its lock is held for one small range at a time. Each key is thus saved once, as it stood at some
 * moment of the save.
 *
 * <p>The format is a run of {@link Varints}, and whoever stores it keeps its version and checksum:
 *
 * <pre>
 * all:     the number of tables, then each table
 * table:   period (nanoseconds, months), 64 segments, the meter's own state, time, wall time
 * segment: 0 if unused, or: spares, keys (roughly), (hash, cell)... 0, a cell for each spare
 * cell:    2 * log entries + (1 if count and burst follow, as they differ from the last cell's),
 *          [count, burst], the meter's words, (expiry less the one before, permits)...
 * </pre>
 */
public final class CounterSnapshots {
  private static final int CELLS_UNDER_LOCK = 128;
  private static final long HASH_RANGE = 1L << 32;

  private final LimitCounters counters;
  private final CountingAlgorithm algorithm;
  private Rate lastRate;

  private CounterSnapshots(LimitCounters counters) {
    this.counters = counters;
    this.algorithm = counters.keys.algorithm();
    this.lastRate = new Rate(0, counters.period(), 0);
  }

  public static void save(List<LimitCounters> tables, OutputStream stream) throws IOException {
    Varints.VarintWriter out = new Varints.VarintWriter(stream);
    out.add(tables.size());
    for (LimitCounters counters : tables) {
      out.add(counters.period().nanos());
      out.add(counters.period().months());
      new CounterSnapshots(counters).write(out);
    }
    out.flush();
  }

  /**
   * Reads what {@link #save} wrote, which must be undamaged. The wall clock tells how much time has
   * passed since, and if it has gone back, none has. The counters have no cap until given one.
   */
  public static List<LimitCounters> restore(
      InputStream stream, Algorithm algorithm, ZoneId zone, Clock clock) throws IOException {
    Varints.VarintReader in = new Varints.VarintReader(stream);
    List<LimitCounters> tables = new ArrayList<>();
    for (long left = in.next(); left > 0; left--) {
      Period period = new Period(in.next(), in.nextInt());
      LimitCounters counters = new LimitCounters(algorithm, period, zone, Integer.MAX_VALUE, clock);
      new CounterSnapshots(counters).read(in);
      tables.add(counters);
    }
    return tables;
  }

  private void write(Varints.VarintWriter out) throws IOException {
    for (int i = 0; i < SegmentedKeyTable.SEGMENTS; i++) {
      KeyTableSegment segment = counters.keys.existing(i);
      if (segment == null) {
        out.add(0);
      } else {
        write(segment, out);
      }
    }
    // Read last, so that no cell is ahead of it.
    long nanos = counters.clock.nanos();
    algorithm.save(out, nanos / 1000);
    out.add(nanos / 1000);
    out.add(counters.clock.epochMillisAt(nanos));
  }

  private void write(KeyTableSegment segment, Varints.VarintWriter out) throws IOException {
    segment.lock();
    CounterArray spares = segment.spares();
    int size = segment.table().size();
    int ranges = 1 + segment.table().cells().count() / CELLS_UNDER_LOCK;
    segment.unlock();
    out.add(spares.count());
    out.add(size);
    KeyTable table = segment.table();
    for (int range = 0; range < ranges; range++) {
      segment.lock();
      try {
        table.forEachBetween(
            HASH_RANGE * range / ranges,
            HASH_RANGE * (range + 1) / ranges,
            cell -> {
              out.add(table.cells().hash(cell));
              write(table.cells(), cell, out);
            });
      } finally {
        segment.unlock();
      }
      out.flush();
    }
    out.add(0);
    for (int spare = 0; spare < spares.count(); spare++) {
      segment.lock();
      try {
        write(spares, spare, out);
      } finally {
        segment.unlock();
      }
    }
  }

  private void write(CounterArray cells, int cell, Varints.VarintWriter out) {
    SlidingWindowLog log = cells.log(cell);
    Rate rate = cells.rate(cell);
    boolean newRate = rate.count() != lastRate.count() || rate.burst() != lastRate.burst();
    out.add((log == null ? 0 : 2L * log.size()) + (newRate ? 1 : 0));
    if (newRate) {
      out.add(rate.count());
      out.add(rate.burst());
      lastRate = rate;
    }
    for (int word = 0; word < algorithm.words(); word++) {
      out.add(cells.get(cell, word));
    }
    if (log != null) {
      log.save(out);
    }
  }

  private void read(Varints.VarintReader in) throws IOException {
    List<CounterArray> all = new ArrayList<>();
    CounterArray one = new CounterArray(1, algorithm);
    for (int i = 0; i < SegmentedKeyTable.SEGMENTS; i++) {
      int spares = in.nextInt();
      if (spares > 0) {
        KeyTableSegment segment = counters.keys.segmentAt(i);
        KeyTable table = segment.table();
        // Keys come in the order of their places, so a table that grew with them would clump.
        table.resizeFor(in.nextInt());
        for (long hash = in.next(); hash != 0; hash = in.next()) {
          read(one, 0, in);
          if (table.isCrowded()) {
            table.resize();
          }
          table.add(hash, one, 0);
        }
        counters.keys.adopt(table.size());
        segment.widenSpares(spares);
        for (int spare = 0; spare < spares; spare++) {
          read(segment.spares(), spare, in);
        }
        all.add(table.cells());
        all.add(segment.spares());
      }
    }
    one.release();
    long nanos = counters.clock.nanos();
    algorithm.restore(in, nanos / 1000);
    long savedAt = in.next();
    long downMillis = Math.max(0, counters.clock.epochMillisAt(nanos) - in.next());
    long shift = nanos / 1000 - downMillis * 1000 - savedAt;
    for (CounterArray cells : all) {
      for (int cell = 0; cell < cells.count(); cell++) {
        algorithm.resume(cells, cell, shift);
      }
    }
    // Sweeps now, so that no request has to.
    counters.keys.size(nanos / 1000);
  }

  private void read(CounterArray cells, int cell, Varints.VarintReader in) throws IOException {
    int head = in.nextInt();
    if (head % 2 == 1) {
      lastRate = new Rate(in.next(), counters.period(), in.next());
    }
    cells.setRate(cell, lastRate);
    for (int word = 0; word < algorithm.words(); word++) {
      cells.set(cell, word, in.next());
    }
    cells.setLog(cell, head < 2 ? null : SlidingWindowLog.restore(in, head / 2));
  }
}
