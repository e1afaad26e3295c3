package dev.weir.limit;

import dev.weir.time.Clock;
import java.time.ZoneId;

/**
 * One limit's state in memory: a counter for each key, under one algorithm and one period. Any
 * thread may use it. Time counts in whole microseconds.
 *
 * <p>A key is a 64-bit fingerprint, which must be made under a secret seed if clients choose what
 * goes into it; a limit with one counter uses {@link #NO_KEY}. The rate comes with each call and
 * must have this period. A key whose rate changes keeps what it has used.
 *
 * <p>A table is full at its cap, or when its {@link KeyTableMemoryBudget} is. If its period is
 * under an hour, it then drops keys that have used under half their allowance. Failing that,
 * newcomers share overflow counters. {@link Algorithm#IN_FLIGHT} has no cap, since it holds a key
 * only while one of its requests is open.
 */
public final class LimitCounters {
  public static final int DEFAULT_MAX_KEYS = 1_000_000;

  public static final long NO_KEY = 0;

  /** What {@link #take} returns for a cost that can never fit. */
  public static final long NEVER = Long.MIN_VALUE;

  private static final int KEYS_PER_STAND_IN = 256;

  private final Algorithm algorithm;
  private final Period period;
  final Clock clock;
  final SegmentedKeyTable keys;

  /** Makes empty counters. Only fixed windows use the zone. */
  public LimitCounters(Algorithm algorithm, Period period, ZoneId zone, int maxKeys, Clock clock) {
    this.algorithm = algorithm;
    this.period = period;
    this.clock = clock;
    this.keys =
        new SegmentedKeyTable(
            CountingAlgorithm.of(algorithm, period, zone, clock), period, cap(maxKeys));
  }

  public Period period() {
    return period;
  }

  /**
   * Takes permits for good, without allocating. To charge several limits together, or to give
   * permits back, hand a {@link Charge} to a {@link CounterStore}.
   *
   * @param maxWaitNanos how far ahead a bucket may reserve them; zero under other algorithms
   * @return the nanoseconds to wait before using them, which is zero or more. If they are refused,
   *     minus the nanoseconds until they would not be, or {@link #NEVER}
   */
  public long take(long key, Rate rate, long cost, long maxWaitNanos, long nowNanos) {
    long hash = SegmentedKeyTable.hash(key);
    KeyTableSegment segment = keys.segment(hash);
    segment.lock();
    try {
      return take(segment, hash, rate, cost, maxWaitNanos, nowNanos);
    } finally {
      segment.unlock();
    }
  }

  /** Looks at a key, and changes neither its count nor its rate. */
  public CounterReading read(long key, long nowNanos) {
    return inspect(key, false, nowNanos);
  }

  /** Resets a key, except for what it shares with others on an overflow counter. */
  public void forget(long key, long nowNanos) {
    inspect(key, true, nowNanos);
  }

  private CounterReading inspect(long key, boolean forget, long nowNanos) {
    long hash = SegmentedKeyTable.hash(key);
    KeyTableSegment segment = keys.segment(hash);
    segment.lock();
    try {
      segment.advance(nowNanos / 1000);
      CounterReading reading = segment.read(hash);
      if (forget) {
        segment.forget();
      }
      return reading;
    } finally {
      segment.unlock();
    }
  }

  /**
   * The same at the present time, with no wait. The clock is read under the lock, so that a second
   * thread finds it taken and backs off.
   */
  public long takeNow(long key, Rate rate, long cost) {
    long hash = SegmentedKeyTable.hash(key);
    KeyTableSegment segment = keys.segment(hash);
    segment.lockForARun();
    try {
      return take(segment, hash, rate, cost, 0, clock.nanos());
    } finally {
      segment.unlock();
    }
  }

  private static long take(
      KeyTableSegment segment, long hash, Rate rate, long cost, long maxWaitNanos, long nowNanos) {
    segment.advance(nowNanos / 1000);
    segment.seek(hash, rate);
    long wait = segment.waitFor(rate, cost);
    if (wait > maxWaitNanos / 1000) {
      segment.refused();
      return wait == CountingAlgorithm.NEVER ? NEVER : (maxWaitNanos / 1000 - wait) * 1000;
    }
    segment.take(rate, cost);
    return segment.delayNanos(wait, nowNanos);
  }

  /** Whether the table is full enough for {@link #standInsFor} to be worth asking. */
  public boolean isFilling() {
    return keys.isFilling();
  }

  /**
   * Keeps the last tenth of a table from a client that has filled it with new keys. Ask it before
   * each charge while the table {@link #isFilling}.
   *
   * @param client a hash under a secret seed
   * @param storeAllowance the {@link CounterStore#newKeysPerClient} of the store that shares the
   *     keys
   * @return zero if the key may be charged; else the number of counters, of that client's own, that
   *     all of its new keys must share
   */
  public int standInsFor(long key, long client, long storeAllowance, long nowNanos) {
    if (has(key, nowNanos)) {
      return 0;
    }
    long now = nowNanos / 1000;
    long capacity =
        storeAllowance == Long.MAX_VALUE ? keys.capacity() : keys.capacityOfFullStore(now);
    // A power of two, so that it stays put while the capacity wavers.
    int standIns = (int) Long.highestOneBit(Math.max(1, capacity / KEYS_PER_STAND_IN));
    return keys.tryCountNewKey(client, storeAllowance, now) ? 0 : standIns;
  }

  /**
   * For a table whose keys a store shares: zero if the key is known or the table is under its cap,
   * and else the number of overflow counters that such keys must share there.
   */
  public int overflowCountersFor(long key, long nowNanos) {
    return keys.isAtMaxKeys() && !has(key, nowNanos)
        ? keys.overflowCells() * SegmentedKeyTable.SEGMENTS
        : 0;
  }

  private boolean has(long key, long nowNanos) {
    long hash = SegmentedKeyTable.hash(key);
    KeyTableSegment segment = keys.segment(hash);
    segment.lock();
    try {
      segment.advance(nowNanos / 1000);
      return segment.table().find(hash) != KeyTable.ABSENT;
    } finally {
      segment.unlock();
    }
  }

  /** Changes the cap. A table over it shrinks as keys fall idle or make way for newcomers. */
  public void setMaxKeys(int maxKeys) {
    keys.setMax(cap(maxKeys));
  }

  /** The keys held. One that falls idle goes within a quarter of the period, or a second. */
  public long keys() {
    return keys.size(clock.nanos() / 1000);
  }

  /** The heap that its keys take. */
  public long bytes() {
    return keys.memory().bytes();
  }

  /** How many times an overflow counter was charged, or refused a key. */
  public long overflowed() {
    return keys.overflowed();
  }

  /** A number that moves whenever a {@linkplain CounterSnapshots snapshot} falls out of date. */
  public long edits() {
    return keys.edits();
  }

  private int cap(int maxKeys) {
    return algorithm == Algorithm.IN_FLIGHT ? Integer.MAX_VALUE : maxKeys;
  }
}
