package dev.weir.limit;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * All the keys of one limit: their segments, and the cap on how many there are. Segments are made
 * when first used, and each grows and is swept on its own, so no request pays for the whole table.
 */
final class SegmentedKeyTable {
  static final int SEGMENT_BITS = 6;
  static final int SEGMENTS = 1 << SEGMENT_BITS;

  private static final long SECOND = 1_000_000;

  /**
   * Each newcomer to a full table earns so many steps of searching for a key to drop, and unused
   * steps are saved up to a bound. A flood thus costs a constant for each key, even when every key
   * in the table is spent.
   */
  private static final int STEPS_EARNED = 32;

  private static final int MAX_STEPS = 4096;

  /** The fullness from which the rest of a table is kept for clients that bring few keys. */
  private static final double RESERVED_FROM = 0.9;

  /** Of a table's keys, a client may bring one in so many before it counts as inventing them. */
  private static final int FAIR_SHARE = 200;

  private static final int LEAST_FAIR_KEYS = 8;

  private final CountingAlgorithm algorithm;
  private final long sweepInterval;
  private final AtomicReferenceArray<KeyTableSegment> segments =
      new AtomicReferenceArray<>(SEGMENTS);
  private final AtomicInteger size = new AtomicInteger();
  private final AtomicLong overflowed = new AtomicLong();
  private final AtomicInteger savedSteps = new AtomicInteger(MAX_STEPS);
  private volatile long nextReclaim;
  private volatile int max;

  /** The keys that it had when memory ran short, which is its cap while that lasts. */
  private volatile int affordable = Integer.MAX_VALUE;

  /** Null until the table is half full. */
  private volatile @Nullable NewKeysPerClient newKeys;

  private volatile long storeFullUntil = Long.MIN_VALUE / 2;

  /** Whether a light key may be dropped for a newcomer. A long quota must forget nothing. */
  private final boolean dropsLightKeys;

  SegmentedKeyTable(CountingAlgorithm algorithm, Period period, int max) {
    this.dropsLightKeys = period.months() == 0 && period.nanos() < Duration.ofHours(1).toNanos();
    this.algorithm = algorithm;
    this.sweepInterval = Math.max(SECOND, period.nanos() / 1000 / 4);
    this.max = max;
  }

  /** Spreads a key over all 64 bits. The result is never zero, which marks a free cell. */
  static long hash(long key) {
    return key == 0 ? 1 : key * 0x9e3779b97f4a7c15L;
  }

  KeyTableSegment segment(long hash) {
    return segmentAt(index(hash));
  }

  KeyTableSegment segmentAt(int index) {
    KeyTableSegment segment = segments.getAcquire(index);
    if (segment != null) {
      return segment;
    }
    segments.compareAndSet(index, null, new KeyTableSegment(this, algorithm));
    return segments.get(index);
  }

  /** Null if no key has fallen in it yet. */
  @Nullable KeyTableSegment existing(int index) {
    return segments.getAcquire(index);
  }

  CountingAlgorithm algorithm() {
    return algorithm;
  }

  KeyTableMemoryShare memory() {
    return algorithm.memory;
  }

  long edits() {
    long edits = 0;
    for (int i = 0; i < SEGMENTS; i++) {
      KeyTableSegment segment = existing(i);
      if (segment != null) {
        segment.lock();
        edits += segment.edits();
        segment.unlock();
      }
    }
    return edits;
  }

  /** Counts restored keys, which are kept even if they pass the cap. */
  void adopt(int count) {
    size.addAndGet(count);
  }

  void setMax(int max) {
    this.max = max;
  }

  long sweepInterval() {
    return sweepInterval;
  }

  /** The overflow counters of one segment: in all, one for every 16 keys, and at least 1,024. */
  int overflowCells() {
    return Math.max(16, Math.min(max, affordable) / SEGMENTS / 16);
  }

  void countOverflow() {
    overflowed.incrementAndGet();
  }

  long overflowed() {
    return overflowed.get();
  }

  /** The number of keys, after any sweep that is due. */
  int size(long now) {
    for (int i = 0; i < SEGMENTS; i++) {
      advance(i, now);
    }
    return size.get();
  }

  void release(int count) {
    if (count > 0) {
      size.addAndGet(-count);
    }
  }

  /** Finds room for one more key in a segment that the caller has locked. */
  boolean admit(KeyTableSegment own, long hash, Rate rate) {
    followMemory(own.now());
    watchNewKeys(own.now());
    if (claim() || reclaim(hash, own.now())) {
      return true;
    }
    if (!dropsLightKeys || !dropLight(own, hash, rate)) {
      return false;
    }
    // The newcomer takes the dropped key's place. Under a lowered cap, a second key goes too.
    if ((size.get() > max || memory().shared().isFull()) && dropLight(own, hash, rate)) {
      release(1);
    }
    return true;
  }

  boolean isFilling() {
    return newKeys != null;
  }

  /** The keys that it can hold, by its cap or by its memory. */
  long capacity() {
    double byMemory = size.get() / Math.max(memory().fullness(), 1e-9);
    return (long) Math.max(1, Math.min(max, Math.min(affordable, byMemory)));
  }

  /** Counts a key that the table lacks against its client, unless that has brought too many. */
  boolean tryCountNewKey(long client, long storeAllowance, long now) {
    NewKeysPerClient counts = newKeys;
    long capacity = capacity();
    long allowance =
        size.get() >= RESERVED_FROM * capacity ? capacity / FAIR_SHARE : Long.MAX_VALUE;
    return counts == null
        || counts.tryAdd(
            client, Math.max(LEAST_FAIR_KEYS, Math.min(allowance, storeAllowance)), now);
  }

  /**
   * The store that shares these keys is short of memory, so the table counts as full for a while.
   */
  long capacityOfFullStore(long now) {
    if (now >= storeFullUntil - sweepInterval) {
      storeFullUntil = now + 4 * sweepInterval;
      watchNewKeys(now);
    }
    return Math.max(1, size.get());
  }

  boolean isAtMaxKeys() {
    return size.get() >= max;
  }

  private void watchNewKeys(long now) {
    double fullness = now < storeFullUntil ? 1 : (double) size.get() / (double) capacity();
    if (newKeys == null && fullness >= 0.5 && max != Integer.MAX_VALUE) {
      newKeys = new NewKeysPerClient(4 * sweepInterval, now);
    } else if (newKeys != null && fullness < 0.4) {
      newKeys = null;
    }
  }

  private void followMemory(long now) {
    if (max == Integer.MAX_VALUE || memory().fullness() < 1) {
      if (affordable != Integer.MAX_VALUE) {
        affordable = Integer.MAX_VALUE;
      }
      return;
    }
    if (affordable == Integer.MAX_VALUE || memory().shared().isFull()) {
      affordable = Math.min(affordable, size.get());
    }
    memory().shared().sweepNext(now);
  }

  private boolean claim() {
    int cap = Math.min(max, affordable);
    for (int seen = size.get(); seen < cap; seen = size.get()) {
      if (size.compareAndSet(seen, seen + 1)) {
        return true;
      }
    }
    return false;
  }

  /** Sweeps the segments that no request has touched lately, until there is room. */
  private boolean reclaim(long hash, long now) {
    if (now >= nextReclaim) {
      for (int i = 1; i < SEGMENTS; i++) {
        advance((index(hash) + i) % SEGMENTS, now);
        if (claim()) {
          return true;
        }
      }
      nextReclaim = now + SECOND;
    }
    return false;
  }

  /** A busy segment is passed over: its holder may be waiting for the caller's. */
  void advance(int index, long now) {
    KeyTableSegment segment = segments.getAcquire(index);
    if (segment != null && segment.tryLock()) {
      try {
        segment.advance(now);
      } finally {
        segment.unlock();
      }
    }
  }

  private boolean dropLight(KeyTableSegment own, long hash, Rate rate) {
    int steps = Math.min(MAX_STEPS, savedSteps.getAndSet(0) + STEPS_EARNED);
    boolean dropped = false;
    for (int i = 0; i < SEGMENTS && steps > 0 && !dropped; i++) {
      KeyTableSegment segment = segments.getAcquire((index(hash) + i) % SEGMENTS);
      if (segment != null && (i == 0 || segment.tryLock())) {
        try {
          if (i > 0) {
            segment.advance(own.now());
          }
          int before = segment.table().size();
          steps -= segment.table().removeLight(hash, rate, steps, segment.now());
          dropped = segment.table().size() < before;
        } finally {
          if (i > 0) {
            segment.unlock();
          }
        }
      }
    }
    savedSteps.set(steps);
    return dropped;
  }

  private static int index(long hash) {
    return (int) (hash >>> (64 - SEGMENT_BITS));
  }
}
