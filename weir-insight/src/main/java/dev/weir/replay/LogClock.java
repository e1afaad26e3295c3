package dev.weir.replay;

import dev.weir.schedule.SimulatedScheduler;
import dev.weir.time.Clock;

/** The log's own time, as the engine's clock and lane. One thread. */
final class LogClock extends SimulatedScheduler implements Clock {
  private static final long NANOS_IN_MILLI = 1_000_000;

  /** The time of the first request, at which {@link #nanos} is zero. */
  private long originMillis = -1;

  /** Runs every step that is due by then, each at its own time. */
  void advanceTo(long epochMillis) {
    originMillis = originMillis < 0 ? epochMillis : originMillis;
    runUntil((epochMillis - originMillis) * NANOS_IN_MILLI);
  }

  @Override
  public long epochMillisAt(long nanos) {
    return originMillis + nanos / NANOS_IN_MILLI;
  }
}
