package dev.weir;

import java.time.Duration;

/** Whether a call may go ahead and, if not, why and for how long. */
public sealed class Decision permits Permit, Reservation {
  /** Why a call was granted or refused. */
  public enum Reason {
    /** It was not refused. */
    GRANTED,
    /** The rate limit has too few permits left. */
    RATE_LIMITED,
    /** It asked for more permits than the limit ever holds, so no wait will help. */
    TOO_LARGE,
    /** The shared store is unavailable, and the limiter would rather refuse than do without it. */
    STORE_AWAY,
    /** The breaker is open, or half-open with all its probes out. */
    BREAKER_OPEN,
    /** Too many calls are in flight. */
    OVERLOADED,
    /** A policy's limit says {@code missing: refuse}, and the call names no client. */
    MISSING_KEY,
    /** A policy has the route switched off, or in maintenance. */
    SWITCHED_OFF
  }

  static final Decision GRANTED = new Decision(Reason.GRANTED, 0);

  /** The wait that is told where the true one cannot be known. */
  static final long GUESS_NANOS = 1_000_000_000;

  private final Reason reason;
  final long retryNanos;

  Decision(Reason reason, long retryNanos) {
    this.reason = reason;
    this.retryNanos = reason == Reason.TOO_LARGE ? Long.MAX_VALUE : retryNanos;
  }

  /** Whether the call may go ahead. */
  public final boolean granted() {
    return reason == Reason.GRANTED;
  }

  /** The opposite of {@link #granted}. */
  public final boolean refused() {
    return reason != Reason.GRANTED;
  }

  /** Why it was refused, or {@link Reason#GRANTED}. */
  public final Reason reason() {
    return reason;
  }

  /**
   * How long after the refusal the same call would be granted without a wait, if nobody else comes
   * first. It is zero if granted, 292 years if {@link Reason#TOO_LARGE}, and one second where it
   * cannot be known: for a store that is unavailable, probes that are out, and overload.
   */
  public final Duration retryAfter() {
    return Duration.ofNanos(retryNanos);
  }

  /** Undoes a grant that nobody is waiting for any more. */
  void abandon() {}

  @Override
  public final String toString() {
    if (granted() || reason == Reason.TOO_LARGE) {
      return reason.name();
    }
    return reason + ", retry after " + (retryNanos + 999_999) / 1_000_000 + " ms";
  }
}
