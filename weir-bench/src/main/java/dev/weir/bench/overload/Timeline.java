package dev.weir.bench.overload;

import dev.weir.engine.Lane;
import dev.weir.time.Clock;
import java.util.PriorityQueue;

/** Simulated time: a heap of future steps, on one thread. */
final class Timeline implements Lane {
  private static final class Event implements Alarm, Comparable<Event> {
    final long atNanos;
    final long order;
    final Runnable step;
    boolean cancelled;

    Event(long atNanos, long order, Runnable step) {
      this.atNanos = atNanos;
      this.order = order;
      this.step = step;
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    @Override
    public int compareTo(Event other) {
      int byTime = Long.compare(atNanos, other.atNanos);
      return byTime != 0 ? byTime : Long.compare(order, other.order);
    }
  }

  private final PriorityQueue<Event> future = new PriorityQueue<>();
  private long nanos;
  private long scheduled;

  /** A machine's clock, whose wall time reads this at the start. */
  Clock clock(long epochMillis) {
    return new Clock() {
      @Override
      public long nanos() {
        return nanos;
      }

      @Override
      public long epochMillisAt(long at) {
        return epochMillis + at / 1_000_000;
      }
    };
  }

  double seconds() {
    return nanos / 1e9;
  }

  Alarm after(double seconds, Runnable step) {
    return schedule(step, nanos + (long) (seconds * 1e9));
  }

  void runFor(double seconds) {
    while (!future.isEmpty() && future.element().atNanos < seconds * 1e9) {
      Event event = future.remove();
      if (!event.cancelled) {
        nanos = Math.max(nanos, event.atNanos);
        event.step.run();
      }
    }
  }

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public void execute(Runnable step) {
    schedule(step, nanos);
  }

  @Override
  public Alarm schedule(Runnable step, long atNanos) {
    Event event = new Event(atNanos, scheduled++, step);
    future.add(event);
    return event;
  }
}
