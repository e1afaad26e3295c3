package dev.weir.replay;

import dev.weir.engine.Lane;
import dev.weir.time.Clock;
import java.util.Comparator;
import java.util.PriorityQueue;

/** The log's own time, as the engine's clock and as a lane: a heap of future steps. One thread. */
final class LogTime implements Clock, Lane {
  private static final long NANOS_IN_MILLI = 1_000_000;

  private record Event(long atNanos, long order, Runnable step) {}

  private final PriorityQueue<Event> future =
      new PriorityQueue<>(Comparator.comparingLong(Event::atNanos).thenComparingLong(Event::order));

  /** The time of the first request, at which {@link #nanos} is zero. */
  private long originMillis = -1;

  private long nanos;
  private long scheduled;

  /** Runs every step that is due by then, each at its own time. */
  void advanceTo(long epochMillis) {
    originMillis = originMillis < 0 ? epochMillis : originMillis;
    long until = (epochMillis - originMillis) * NANOS_IN_MILLI;
    runUntil(until);
    nanos = until;
  }

  /** Lets time run on until no step is left. */
  void drain() {
    runUntil(Long.MAX_VALUE);
  }

  private void runUntil(long until) {
    while (!future.isEmpty() && future.element().atNanos <= until) {
      Event event = future.remove();
      nanos = Math.max(nanos, event.atNanos);
      event.step.run();
    }
  }

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public long epochMillisAt(long nanos) {
    return originMillis + nanos / NANOS_IN_MILLI;
  }

  @Override
  public void execute(Runnable step) {
    schedule(step, nanos);
  }

  @Override
  public Alarm schedule(Runnable step, long atNanos) {
    Event event = new Event(atNanos, scheduled++, step);
    future.add(event);
    return () -> future.remove(event);
  }
}
