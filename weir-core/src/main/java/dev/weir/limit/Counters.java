package dev.weir.limit;

import dev.weir.time.Clock;
import java.time.ZoneId;

/**
 * One limit's state in memory: a counter for each key, under one algorithm and one period. Any
 * thread may use it. Time counts in whole microseconds.
 *
 * <p>A key is a 64-bit fingerprint, which must be made under a secret seed if callers choose what
 * goes into it; a limit with one counter uses {@link #NO_KEY}. The rate comes with each call and
 * must have this period. A key whose rate changes keeps what it has used.
 *
 * <p>A full table drops only keys that have used under half their allowance. Failing that,
 * newcomers share overflow counters. {@link Algorithm#IN_FLIGHT} has no cap, since it holds a key
 * only while one of its requests is open.
 */
public final class Counters {
  public static final int DEFAULT_MAX_KEYS = 1_000_000;

  public static final long NO_KEY = 0;

  /** What {@link #take} answers for a cost that can never fit. */
  public static final long NEVER = Long.MIN_VALUE;

  private final Algorithm algorithm;
  private final Period period;
  final Clock clock;
  final Keys keys;

  /** Makes empty counters. Only fixed windows use the zone. */
  public Counters(Algorithm algorithm, Period period, ZoneId zone, int maxKeys, Clock clock) {
    this.algorithm = algorithm;
    this.period = period;
    this.clock = clock;
    this.keys = new Keys(Meter.of(algorithm, period, zone, clock), period, cap(maxKeys));
  }

  public Period period() {
    return period;
  }

  /**
   * Takes permits for good, without allocating. To charge several limits together, or to give
   * permits back, hand a {@link Charge} to a {@link Store}.
   *
   * @param maxWaitNanos how far ahead a bucket may reserve them; zero under other algorithms
   * @return the nanoseconds to wait before using them, which is zero or more. If they are refused,
   *     minus the nanoseconds until they would not be, or {@link #NEVER}
   */
  public long take(long key, Rate rate, long cost, long maxWaitNanos, long nowNanos) {
    long hash = Keys.hash(key);
    Segment segment = keys.segment(hash);
    segment.lock();
    try {
      return take(segment, hash, rate, cost, maxWaitNanos, nowNanos);
    } finally {
      segment.unlock();
    }
  }

  /** Looks at a key, and changes neither its count nor its rate. */
  public Reading read(long key, long nowNanos) {
    return inspect(key, false, nowNanos);
  }

  /** Makes a key whole again, except for what it shares with others on an overflow counter. */
  public void forget(long key, long nowNanos) {
    inspect(key, true, nowNanos);
  }

  private Reading inspect(long key, boolean forget, long nowNanos) {
    long hash = Keys.hash(key);
    Segment segment = keys.segment(hash);
    segment.lock();
    try {
      segment.advance(nowNanos / 1000);
      Reading reading = segment.read(hash);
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
    long hash = Keys.hash(key);
    Segment segment = keys.segment(hash);
    segment.lockForARun();
    try {
      return take(segment, hash, rate, cost, 0, clock.nanos());
    } finally {
      segment.unlock();
    }
  }

  private static long take(
      Segment segment, long hash, Rate rate, long cost, long maxWaitNanos, long nowNanos) {
    segment.advance(nowNanos / 1000);
    segment.seek(hash, rate);
    long wait = segment.waitFor(rate, cost);
    if (wait > maxWaitNanos / 1000) {
      segment.refused();
      return wait == Meter.NEVER ? NEVER : (maxWaitNanos / 1000 - wait) * 1000;
    }
    segment.take(rate, cost);
    return segment.delayNanos(wait, nowNanos);
  }

  /** Changes the cap. A table over it shrinks as keys fall idle or make way for newcomers. */
  public void setMaxKeys(int maxKeys) {
    keys.setMax(cap(maxKeys));
  }

  /** The keys held. One that falls idle goes within a quarter of the period, or a second. */
  public long keys() {
    return keys.size(clock.nanos() / 1000);
  }

  /** How many times an overflow counter was charged, or refused a key. */
  public long overflowed() {
    return keys.overflowed();
  }

  /** A number that moves whenever a {@linkplain Snapshots snapshot} falls out of date. */
  public long edits() {
    return keys.edits();
  }

  private int cap(int maxKeys) {
    return algorithm == Algorithm.IN_FLIGHT ? Integer.MAX_VALUE : maxKeys;
  }
}
