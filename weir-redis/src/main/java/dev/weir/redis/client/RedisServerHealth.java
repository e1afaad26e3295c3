package dev.weir.redis.client;

import org.jspecify.annotations.Nullable;

/**
 * One server's breaker. A pause of our own makes many calls late at once, so those count as one
 * strike: the next needs a call that was sent after it.
 */
final class RedisServerHealth {
  private static final int STRIKES = 3;

  private volatile @Nullable RedisCallException error;
  private volatile int strikes;
  private long struckNanos;

  /** Why the server is unavailable, or null if it is not. */
  @Nullable RedisCallException error() {
    return error;
  }

  /** Whether it is available, and no call has timed out since it last replied in time. */
  boolean isResponsive() {
    return error == null && strikes == 0;
  }

  /** Any thread may call this. */
  void repliedInTime() {
    if (strikes != 0) {
      strikes = 0;
    }
  }

  /** Returns whether this was a new strike. */
  boolean timedOut(long sentNanos, long nowNanos, RedisCallException timeoutError) {
    if (error != null || (strikes > 0 && sentNanos - struckNanos < 0)) {
      return false;
    }
    struckNanos = nowNanos;
    int struck = strikes + 1;
    strikes = struck;
    if (struck >= STRIKES) {
      error = timeoutError;
    }
    return true;
  }

  void lost(RedisCallException cause) {
    error = cause;
  }

  void passedProbe() {
    strikes = 0;
    error = null;
  }
}
