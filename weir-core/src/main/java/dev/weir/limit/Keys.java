package dev.weir.limit;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * All the keys of one limit: their segments, and the cap on how many there are. Segments are made
 * when first used, and each grows and is swept on its own, so no request pays for the whole table.
 */
final class Keys {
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

  private final Meter meter;
  private final long sweepInterval;
  private final AtomicReferenceArray<Segment> segments = new AtomicReferenceArray<>(SEGMENTS);
  private final AtomicInteger size = new AtomicInteger();
  private final AtomicLong overflowed = new AtomicLong();
  private final AtomicInteger savedSteps = new AtomicInteger(MAX_STEPS);
  private volatile long nextReclaim;
  private volatile int max;

  Keys(Meter meter, Period period, int max) {
    this.meter = meter;
    this.sweepInterval = Math.max(SECOND, period.nanos() / 1000 / 4);
    this.max = max;
  }

  /** Spreads a key over all 64 bits. The result is never zero, which marks a free cell. */
  static long hash(long key) {
    return key == 0 ? 1 : key * 0x9e3779b97f4a7c15L;
  }

  Segment segment(long hash) {
    return segmentAt(index(hash));
  }

  Segment segmentAt(int index) {
    Segment segment = segments.getAcquire(index);
    if (segment != null) {
      return segment;
    }
    segments.compareAndSet(index, null, new Segment(this, meter));
    return segments.get(index);
  }

  /** Null if no key has fallen in it yet. */
  @Nullable Segment existing(int index) {
    return segments.getAcquire(index);
  }

  Meter meter() {
    return meter;
  }

  long edits() {
    long edits = 0;
    for (int i = 0; i < SEGMENTS; i++) {
      Segment segment = existing(i);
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
    return Math.max(16, max / SEGMENTS / 16);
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
  boolean admit(Segment own, long hash, Rate rate) {
    if (claim() || reclaim(hash, own.now())) {
      return true;
    }
    if (!dropLight(own, hash, rate)) {
      return false;
    }
    // The newcomer takes the dropped key's place. Under a lowered cap, a second key goes too.
    if (size.get() > max && dropLight(own, hash, rate)) {
      release(1);
    }
    return true;
  }

  private boolean claim() {
    for (int seen = size.get(); seen < max; seen = size.get()) {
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
  private void advance(int index, long now) {
    Segment segment = segments.getAcquire(index);
    if (segment != null && segment.tryLock()) {
      try {
        segment.advance(now);
      } finally {
        segment.unlock();
      }
    }
  }

  private boolean dropLight(Segment own, long hash, Rate rate) {
    int steps = Math.min(MAX_STEPS, savedSteps.getAndSet(0) + STEPS_EARNED);
    boolean dropped = false;
    for (int i = 0; i < SEGMENTS && steps > 0 && !dropped; i++) {
      Segment segment = segments.getAcquire((index(hash) + i) % SEGMENTS);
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
