package dev.weir.engine.limit;

/** Waits as HTTP headers give them. */
public final class RetryAfterSeconds {
  private RetryAfterSeconds() {}

  /** Rounds up, so that a client which waits so long is not early. */
  public static long roundUp(long nanos) {
    return (nanos + 999_999_999) / 1_000_000_000;
  }
}
