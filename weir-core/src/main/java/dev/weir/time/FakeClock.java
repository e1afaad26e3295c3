package dev.weir.time;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A clock that moves only when told to, for tests and replays. Any thread may use it. */
public final class FakeClock implements Clock {
  private volatile long nanos;
  private volatile long offsetNanos;

  /** Starts at the first instant of 2025 in UTC, which begins a window of any usual length. */
  public FakeClock() {
    this(Instant.parse("2025-01-01T00:00:00Z"));
  }

  /** Starts with {@link #nanos} at zero and this wall time. */
  public FakeClock(Instant wallTime) {
    setWallTime(wallTime);
  }

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public long epochMillisAt(long nanos) {
    return Math.floorDiv(nanos + offsetNanos, 1_000_000);
  }

  /** Lets time pass, on the monotonic clock and the wall clock alike. */
  public synchronized void advance(Duration time) {
    advanceTo(nanos + time.toNanos());
  }

  /** Lets time pass until {@link #nanos} reads this, which must not be in the past. */
  public synchronized void advanceTo(long nanos) {
    if (nanos < this.nanos) {
      throw new IllegalArgumentException("Elapsed time cannot go back; step the wall time instead");
    }
    this.nanos = nanos;
  }

  /** Steps the wall clock, in either direction, while no time passes. */
  public synchronized void setWallTime(Instant wallTime) {
    offsetNanos = ChronoUnit.NANOS.between(Instant.EPOCH, wallTime) - nanos;
  }
}
