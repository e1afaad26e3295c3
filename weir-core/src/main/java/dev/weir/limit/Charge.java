package dev.weir.limit;

/**
 * What one request asks of one limit and, once a {@link Store} has answered, how it stands there.
 * One thread uses it at a time. A subclass may carry what its owner needs beside it.
 */
public class Charge {
  final long hash;
  final Rate rate;
  final long cost;
  final long maxWait;
  final Segment segment;
  private final boolean keyed;
  private final boolean shadow;

  // Where and when the permits were taken, which a refund needs.
  long receipt;
  long takenAt;
  boolean onSpare;

  private boolean locked;
  private boolean held;
  private boolean violated;
  private long wait;
  private long delayNanos;
  private long remaining;
  private long reset;

  /**
   * Describes a charge; nothing is taken yet.
   *
   * @param cost at least one
   * @param maxWaitNanos how far ahead a bucket may reserve the permits; zero under other algorithms
   * @param shadow whether it only reports, and so neither refuses nor holds the request
   */
  public Charge(
      Counters counters, long key, Rate rate, long cost, long maxWaitNanos, boolean shadow) {
    this.hash = Keys.hash(key);
    this.segment = counters.keys.segment(hash);
    this.keyed = key != Counters.NO_KEY;
    this.rate = rate;
    this.cost = cost;
    this.maxWait = maxWaitNanos / 1000;
    this.shadow = shadow;
  }

  public final Rate rate() {
    return rate;
  }

  public final boolean shadow() {
    return shadow;
  }

  /** Whether the permits are taken and have not been given back. */
  public final boolean held() {
    return held;
  }

  /** Whether this limit refused the request or, in shadow, would have. */
  public final boolean violated() {
    return violated;
  }

  /** How long after they were taken the permits may be used. */
  public final long delayNanos() {
    return delayNanos;
  }

  /**
   * Of a refused request: how long until this limit would pass it if nothing else is charged. Zero
   * if it would now, and -1 if it never can.
   */
  public final long retryNanos() {
    if (wait == Meter.NEVER) {
      return -1;
    }
    return held || !(violated || maxWait > 0) ? 0 : Math.max(0, wait - maxWait) * 1000;
  }

  /** The permits that the key had left after the answer. */
  public final long remaining() {
    return remaining;
  }

  /** From the answer until the key's allowance is whole again. */
  public final long resetNanos() {
    return reset * 1000;
  }

  // The memory store's steps, in the order that it takes them.

  final boolean keyed() {
    return keyed;
  }

  final boolean tryEnter(long nowNanos) {
    locked = segment.tryLock();
    if (locked) {
      segment.advance(nowNanos / 1000);
      look();
    }
    return locked;
  }

  /** How long this charge would hold the request. */
  final long hold() {
    return reserves() && !held && wait != Meter.NEVER ? wait : 0;
  }

  /** Whether it refuses a request that will be held for so long before it goes on. */
  final boolean refuses(long hold) {
    violated = !held && wait > (maxWait > 0 ? maxWait : hold);
    if (violated) {
      segment.refused();
    }
    return violated && !shadow;
  }

  final void grant(long hold, long nowNanos) {
    if (!held && !violated && (hold == 0 || reserves())) {
      receipt = segment.take(rate, cost);
      takenAt = segment.now();
      onSpare = segment.onSpare();
      delayNanos = segment.delayNanos(wait, nowNanos);
      held = true;
    }
  }

  final void revoke() {
    if (held) {
      release();
      look();
    }
  }

  final void noteStanding() {
    remaining = segment.remaining(rate, maxWait);
    reset = segment.timeUntilWhole();
  }

  final void leave() {
    if (locked) {
      locked = false;
      segment.unlock();
    }
  }

  final void release() {
    held = false;
    segment.giveBack(this);
  }

  private boolean reserves() {
    return maxWait > 0 && !shadow;
  }

  private void look() {
    segment.seek(hash, rate);
    wait = segment.waitFor(rate, cost);
  }
}
