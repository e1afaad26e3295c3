package dev.weir.limit;

import org.jspecify.annotations.Nullable;

/**
 * What one request asks of one limit and, once a {@link CounterStore} has decided, the result and
 * the receipt. It holds no store's logic. Request and result share one object so that a decision
 * allocates nothing else. One thread uses it at a time. A subclass may carry what its owner needs
 * beside it.
 */
public class Charge {
  final long hash;
  final Rate rate;
  final long cost;
  final long maxWait;
  final KeyTableSegment segment;
  final boolean keyed;
  private final boolean shadow;

  // The result. Times are microseconds, unless they are named otherwise.
  boolean held;
  boolean violated;
  long wait;
  long delayNanos;
  long remaining;
  long reset;

  // The memory store's receipt, and whether that store holds the segment's lock for this charge.
  long receipt;
  long takenAt;
  boolean onSpare;
  boolean locked;

  // How a shared store is to count it, and that store's receipt.
  private @Nullable SharedCounterKey sharedKey;
  private @Nullable SharedCounterKey preferredKey;
  private boolean direct;
  private boolean costIsEstimate;
  private @Nullable Object sharedReceipt;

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

  Charge(Charge template, long cost, long maxWait) {
    this.hash = template.hash;
    this.segment = template.segment;
    this.keyed = template.keyed;
    this.rate = template.rate;
    this.cost = cost;
    this.maxWait = maxWait;
    this.shadow = false;
    this.sharedKey = template.sharedKey;
  }

  /** A new, enforced charge on the same counter at the same rate, which does not wait. */
  public final Charge withCost(long cost) {
    return new Charge(this, cost, 0);
  }

  /** Lets this charge give back permits that another took. */
  final void copyReceiptFrom(Charge other) {
    held = other.held;
    receipt = other.receipt;
    takenAt = other.takenAt;
    onSpare = other.onSpare;
    sharedReceipt = other.sharedReceipt;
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

  /** The permits that the key had left after the reply. */
  public final long remaining() {
    return remaining;
  }

  /** From the reply until the key's allowance is fully reset. */
  public final long resetNanos() {
    return reset * 1000;
  }

  // What a store outside this process needs.

  /** Names the counter for a shared store. */
  public final void share(SharedCounterKey key) {
    sharedKey = key;
  }

  /** Names a counter that this node neither leases nor keeps a copy of. */
  public final void shareDirectly(SharedCounterKey key) {
    sharedKey = key;
    direct = true;
  }

  public final boolean isDirect() {
    return direct;
  }

  /** Says that the real cost will be settled afterwards, and may be far higher. */
  public final void markCostAsEstimate() {
    costIsEstimate = true;
  }

  public final boolean costIsEstimate() {
    return costIsEstimate;
  }

  /** Names a counter to charge in place of the shared one, if the store has it already. */
  public final void prefer(@Nullable SharedCounterKey key) {
    preferredKey = key;
  }

  public final @Nullable SharedCounterKey preferredKey() {
    return preferredKey;
  }

  public final @Nullable SharedCounterKey sharedKey() {
    return sharedKey;
  }

  /**
   * Leaves a shared store's view of the counter.
   *
   * @param waitMicros how long until the cost fits, before any reserving; {@link Long#MAX_VALUE}
   *     for never
   */
  public final void setResult(boolean violated, long waitMicros, long remaining, long resetMicros) {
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

  /** Marks the permits as given back or settled. */
  public final void clearHold() {
    held = false;
    sharedReceipt = null;
  }
}
