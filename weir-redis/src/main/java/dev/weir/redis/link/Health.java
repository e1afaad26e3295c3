package dev.weir.redis.link;

import org.jspecify.annotations.Nullable;

/**
 * One server's breaker. A pause of our own makes many calls late at once, so those count as one
 * strike: the next needs a call that was sent after it.
 */
final class Health {
  private static final int STRIKES = 3;

  private volatile @Nullable Trouble trouble;
  private int strikes;
  private long struckNanos;

  /** Why the server is away, or null if it is not. */
  @Nullable Trouble trouble() {
    return trouble;
  }

  void answeredInTime() {
    strikes = 0;
  }

  /** Returns whether this was a new strike. */
  boolean timedOut(long sentNanos, long nowNanos, Trouble silence) {
    if (trouble != null || (strikes > 0 && sentNanos - struckNanos < 0)) {
      return false;
    }
    struckNanos = nowNanos;
    if (++strikes >= STRIKES) {
      trouble = silence;
    }
    return true;
  }

  void lost(Trouble cause) {
    trouble = cause;
  }

  void passedProbe() {
    strikes = 0;
    trouble = null;
  }
}
