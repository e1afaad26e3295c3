package dev.weir.redis.client;

import org.jspecify.annotations.Nullable;

/**
 * One server's breaker. A pause of our own makes many calls late at once, so those count as one
 * strike: the next needs a call that was sent after it.
 */
final class RedisServerHealth {
  private static final int STRIKES = 3;

  private volatile @Nullable RedisCallException trouble;
  private volatile int strikes;
  private long struckNanos;

  /** Why the server is away, or null if it is not. */
  @Nullable RedisCallException trouble() {
    return trouble;
  }

  /** Any thread may call this. */
  void answeredInTime() {
    if (strikes != 0) {
      strikes = 0;
    }
  }

  /** Returns whether this was a new strike. */
  boolean timedOut(long sentNanos, long nowNanos, RedisCallException silence) {
    if (trouble != null || (strikes > 0 && sentNanos - struckNanos < 0)) {
      return false;
    }
    struckNanos = nowNanos;
    int struck = strikes + 1;
    strikes = struck;
    if (struck >= STRIKES) {
      trouble = silence;
    }
    return true;
  }

  void lost(RedisCallException cause) {
    trouble = cause;
  }

  void passedProbe() {
    strikes = 0;
    trouble = null;
  }
}
