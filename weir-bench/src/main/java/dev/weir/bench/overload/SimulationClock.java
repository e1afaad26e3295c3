package dev.weir.bench.overload;

import dev.weir.schedule.SimulatedScheduler;
import dev.weir.time.Clock;

/** Simulated time, in seconds. */
final class SimulationClock extends SimulatedScheduler {
  /** A machine's clock, whose wall time reads this at the start. */
  Clock clock(long epochMillis) {
    return new Clock() {
      @Override
      public long nanos() {
        return SimulationClock.this.nanos();
      }

      @Override
      public long epochMillisAt(long at) {
        return epochMillis + at / 1_000_000;
      }
    };
  }

  double seconds() {
    return nanos() / 1e9;
  }

  ScheduledTask after(double seconds, Runnable step) {
    return schedule(step, nanos() + (long) (seconds * 1e9));
  }

  /** Runs the steps that come before that time. */
  void runFor(double seconds) {
    runUntil((long) (seconds * 1e9) - 1);
  }
}
