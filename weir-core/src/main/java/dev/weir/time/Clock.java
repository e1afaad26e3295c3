package dev.weir.time;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The two times that Weir reads. Elapsed time is monotonic; only calendars use the wall clock. Both
 * are read under locks, so neither reading may block.
 */
public interface Clock {
  /** The machine's clock. Every call gives the same one, so readings can be compared. */
  static Clock system() {
    return SystemClock.INSTANCE;
  }

  /** Monotonic nanoseconds from an arbitrary origin, never negative. */
  long nanos();

  /**
   * The wall time, in milliseconds since the epoch, at a recent reading of {@link #nanos}. It can
   * step in either direction, and is cheap enough to ask for every request.
   */
  long epochMillisAt(long nanos);

  /**
   * An alarm that completes once {@link #nanos} reads this, perhaps in a timer's thread, which must
   * not be kept. Cancelling it frees the timer. A clock that does not keep real time overrides it.
   */
  @SuppressWarnings("NullAway")
  default CompletableFuture<Void> when(long nanos) {
    return new CompletableFuture<Void>()
        .completeOnTimeout(null, nanos - nanos(), TimeUnit.NANOSECONDS);
  }
}
