package dev.weir.time;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * The machine's clock. Wall time is the monotonic time plus an offset that is checked ten times a
 * second, which spares each request a second reading.
 */
final class SystemClock implements Clock {
  static final SystemClock INSTANCE = new SystemClock();

  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long CHECK_EVERY_NANOS = 100 * NANOS_PER_MILLI;

  private final long origin = System.nanoTime();
  private volatile long offsetNanos;
  private volatile long nextCheck;

  private SystemClock() {}

  @Override
  public long nanos() {
    return System.nanoTime() - origin;
  }

  @Override
  public long epochMillisAt(long nanos) {
    if (nanos >= nextCheck) {
      checkOffset();
    }
    return (nanos + offsetNanos) / NANOS_PER_MILLI;
  }

  /**
   * The wall clock is read between two monotonic readings, which bound the true offset. An offset
   * within those bounds stays, so a thread that is paused here does not make the time jump.
   */
  private void checkOffset() {
    long before = nanos();
    Instant wall = Instant.now();
    long after = nanos();
    long epochNanos = ChronoUnit.NANOS.between(Instant.EPOCH, wall);
    long offset = offsetNanos;
    if (offset < epochNanos - after - NANOS_PER_MILLI
        || offset > epochNanos - before + NANOS_PER_MILLI) {
      // Whole microseconds, so that limits, which count in those, see the same millisecond.
      offsetNanos = (epochNanos - after) / 1000 * 1000;
    }
    nextCheck = after + CHECK_EVERY_NANOS;
  }
}
