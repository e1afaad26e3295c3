package dev.weir.limit;

import org.jspecify.annotations.Nullable;

/**
 * What one request asks of one limit and, once a {@link CounterStore} has answered, how it stands
 * there. One thread uses it at a time. A subclass may carry what its owner needs beside it.
 */
public class Charge {
  final long hash;
  final Rate rate;
  final long cost;
  final long maxWait;
  final KeyTableSegment segment;
  private final boolean keyed;
  private final boolean shadow;

  // Where and when the permits were taken, which a refund needs.
  long receipt;
  long takenAt;
  boolean onSpare;

  private @Nullable SharedKey sharedKey;
  private @Nullable SharedKey preferredKey;
  private boolean verbatim;
  private boolean costIsEstimate;
  private long spendableFor;
  private @Nullable Object sharedReceipt;
  private boolean locked;
  private boolean held;
  private boolean unspent;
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
      LimitCounters counters, long key, Rate rate, long cost, long maxWaitNanos, boolean shadow) {
    this.hash = SegmentedKeyTable.hash(key);
    this.segment = counters.keys.segment(hash);
    this.keyed = key != LimitCounters.NO_KEY;
    this.rate = rate;
    this.cost = cost;
    this.maxWait = maxWaitNanos / 1000;
    this.shadow = shadow;
  }

  private Charge(Charge like, long cost, long maxWait) {
    this.hash = like.hash;
    this.segment = like.segment;
    this.keyed = like.keyed;
    this.rate = like.rate;
    this.cost = cost;
    this.maxWait = maxWait;
    this.shadow = false;
    this.sharedKey = like.sharedKey;
  }

  /** A new, enforced charge on the same counter at the same rate, which does not wait. */
  public final Charge withCost(long cost) {
    return new Charge(this, cost, 0);
  }

  /** The same for a lease, whose permits may be spent for so long after the store takes them. */
  public final Charge forLease(long cost, long spendableForMicros) {
    Charge debit = withCost(cost);
    debit.spendableFor = spendableForMicros;
    return debit;
  }

  /** Zero but for a sliding window's lease, which the store dates at its end. */
  public final long spendableForMicros() {
    return spendableFor;
  }

  public final long cost() {
    return cost;
  }

  public final long maxWaitMicros() {
    return maxWait;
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
    if (wait == CountingAlgorithm.NEVER) {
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

  // What a store outside this process needs.

  /** Names the counter for a shared store. */
  public final void share(SharedKey key) {
    sharedKey = key;
  }

  /** Names a counter that this node neither leases nor keeps a copy of. */
  public final void shareVerbatim(SharedKey key) {
    sharedKey = key;
    verbatim = true;
  }

  public final boolean isVerbatim() {
    return verbatim;
  }

  /** Says that the real cost will be settled afterwards, and may be far higher. */
  public final void markCostAsEstimate() {
    costIsEstimate = true;
  }

  public final boolean costIsEstimate() {
    return costIsEstimate;
  }

  /** Names a counter to charge in place of the shared one, if the store has it already. */
  public final void prefer(@Nullable SharedKey key) {
    preferredKey = key;
  }

  public final @Nullable SharedKey preferredKey() {
    return preferredKey;
  }

  public final @Nullable SharedKey sharedKey() {
    return sharedKey;
  }

  /**
   * Leaves a shared store's view of the counter.
   *
   * @param waitMicros how long until the cost fits, before any reserving; {@link Long#MAX_VALUE}
   *     for never
   */
  public final void stand(boolean violated, long waitMicros, long remaining, long resetMicros) {
    this.violated = violated;
    this.wait = waitMicros;
    this.remaining = remaining;
    this.reset = resetMicros;
  }

  /** Marks the permits as taken, with whatever the store will need to give them back. */
  public final void hold(Object receipt, long delayNanos) {
    this.held = true;
    this.sharedReceipt = receipt;
    this.delayNanos = delayNanos;
  }

  /** What {@link #hold(Object, long)} was given, while the permits are held. */
  public final @Nullable Object sharedReceipt() {
    return sharedReceipt;
  }

  /**
   * Says whether what goes back was only set aside for a lease. A bucket takes all of that back,
   * with no regard to what it has refilled meanwhile.
   */
  public final void markUnspent(boolean unspent) {
    this.unspent = unspent;
  }

  public final boolean unspent() {
    return unspent;
  }

  /** Marks the permits as given back or settled. */
  public final void letGo() {
    held = false;
    sharedReceipt = null;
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
    return reserves() && !held && wait != CountingAlgorithm.NEVER ? wait : 0;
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
      receipt = segment.take(rate, cost, spendableFor);
      takenAt = segment.now();
      onSpare = segment.onSpare();
      delayNanos = segment.delayNanos(wait, nowNanos);
      held = true;
    }
  }

  final void revoke() {
    if (held) {
      settle(0);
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

  final void settle(long realCost) {
    held = false;
    if (realCost > cost) {
      segment.seek(hash, rate);
      segment.take(rate, realCost - cost);
    } else if (realCost == 0) {
      segment.giveBack(this);
    } else if (realCost < cost) {
      Charge excess = new Charge(this, cost - realCost, maxWait);
      excess.receipt = receipt;
      excess.takenAt = takenAt;
      excess.onSpare = onSpare;
      excess.unspent = unspent;
      segment.giveBack(excess);
    }
  }

  private boolean reserves() {
    return maxWait > 0 && !shadow;
  }

  private void look() {
    segment.seek(hash, rate);
    wait = segment.waitFor(rate, cost);
  }
}
