package dev.weir.limit;

import dev.weir.memory.HeapBudget;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/**
 * The heap that a set of key tables may take together. Thread-safe.
 *
 * <p>It fills in three steps. At two thirds, tables stop taking more keys, except those that hold
 * far less than their share. When it is full, sliding windows stop growing their logs and merge
 * entries instead. Half as much again, and they start no more logs.
 */
public final class KeyTableMemoryBudget {
  private final long maxBytes;
  private final LongAdder used = new LongAdder();
  private final AtomicInteger nextSweep = new AtomicInteger();
  private volatile List<SegmentedKeyTable> tables = List.of();

  public KeyTableMemoryBudget(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Half of the heap's budget. */
  public static KeyTableMemoryBudget ofHeap() {
    return new KeyTableMemoryBudget(HeapBudget.BYTES / 2);
  }

  static KeyTableMemoryBudget unbounded() {
    return new KeyTableMemoryBudget(Long.MAX_VALUE / 4);
  }

  /** Makes these the tables that share it, in place of any others. */
  public synchronized void shareAmong(Collection<LimitCounters> counters) {
    List<SegmentedKeyTable> next = counters.stream().map(each -> each.keys).toList();
    KeyTableMemoryBudget elsewhere = unbounded();
    tables.forEach(keys -> keys.memory().moveTo(elsewhere));
    next.forEach(keys -> keys.memory().moveTo(this));
    tables = next;
    used.add(next.stream().mapToLong(keys -> keys.memory().bytes()).sum() - used.sum());
  }

  public long usedBytes() {
    return used.sum();
  }

  /** The use at which tables stop taking more keys. */
  public long bytesForNewKeys() {
    return maxBytes / 3 * 2;
  }

  void add(long bytes) {
    used.add(bytes);
  }

  /** How near a table of this size is to taking no more keys, where 1 means that it takes none. */
  double fullness(long tableBytes) {
    double all = (double) used.sum() / (double) bytesForNewKeys();
    double own =
        4.0 * (double) tableBytes * Math.max(1, tables.size()) / (double) bytesForNewKeys();
    return Math.min(all, own);
  }

  boolean isFull() {
    return used.sum() >= maxBytes;
  }

  boolean isExhausted() {
    return used.sum() >= maxBytes + maxBytes / 2;
  }

  /** Sweeps one segment of some table, since one that gets no requests frees nothing by itself. */
  void sweepNext(long now) {
    List<SegmentedKeyTable> all = tables;
    int turn = nextSweep.getAndIncrement() & Integer.MAX_VALUE;
    if (!all.isEmpty()) {
      all.get(turn / SegmentedKeyTable.SEGMENTS % all.size())
          .advance(turn % SegmentedKeyTable.SEGMENTS, now);
    }
  }
}
