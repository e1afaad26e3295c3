package dev.weir.retry;

import java.util.concurrent.atomic.LongAdder;

/**
 * Allows a retry only while the retries of the last 10 seconds stay within a share of the requests
 * of that time, or within 10, so that a quiet service can retry too. Any thread may call it.
 *
 * <p>Time is kept in whole seconds. The oldest second lies partly outside the window, so its
 * retries count and its requests do not: the budget can refuse early, and never allows too much.
 */
public final class RetryRatioLimiter {
  private static final int ALWAYS_ALLOWED = 10;
  private static final int WINDOW_SECONDS = 10;
  private static final int SLOTS = WINDOW_SECONDS + 1;
  private static final long SECOND_NANOS = 1_000_000_000L;

  private final LongAdder requests = new LongAdder();

  // The totals at the start of each recent second.
  private final long[] requestsBefore = new long[SLOTS];
  private final long[] retriesBefore = new long[SLOTS];

  private long retries;
  private int slot;
  private double share;
  private volatile long slotEnds;

  /** Starts with nothing counted. A share of 0.1 allows one retry for every ten requests. */
  public RetryRatioLimiter(double share, long nowNanos) {
    this.share = checked(share);
    this.slotEnds = nowNanos + SECOND_NANOS;
  }

  /** Changes the share, and keeps what was counted. */
  public synchronized void setShare(double share) {
    this.share = checked(share);
  }

  /** Counts a request's first attempt. It takes a lock once a second at most. */
  public void countRequest(long nowNanos) {
    if (nowNanos - slotEnds >= 0) {
      catchUp(nowNanos);
    }
    requests.increment();
  }

  /** Counts a retry and gives true, if there is room for one. A refusal costs nothing. */
  public synchronized boolean tryRetry(long nowNanos) {
    catchUp(nowNanos);
    long spent = retries - retriesBefore[(slot + 1) % SLOTS];
    long earning = requests.sum() - requestsBefore[(slot + 2) % SLOTS];
    if (spent >= ALWAYS_ALLOWED && (double) (spent + 1) > share * (double) earning) {
      return false;
    }
    retries++;
    return true;
  }

  private synchronized void catchUp(long nowNanos) {
    if (nowNanos - slotEnds < 0) {
      return;
    }
    long seconds = (nowNanos - slotEnds) / SECOND_NANOS + 1;
    long total = requests.sum();
    for (long i = 0; i < Math.min(seconds, SLOTS); i++) {
      slot = (slot + 1) % SLOTS;
      requestsBefore[slot] = total;
      retriesBefore[slot] = retries;
    }
    slotEnds = slotEnds + seconds * SECOND_NANOS;
  }

  private static double checked(double share) {
    if (!Double.isFinite(share) || share < 0) {
      throw new IllegalArgumentException("a retry budget's share is 0 or more, not " + share);
    }
    return share;
  }
}
