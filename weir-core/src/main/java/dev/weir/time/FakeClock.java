package dev.weir.time;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A clock that moves only when told to, for tests and replays. Any thread may use it. A wait on it
 * ends when it is advanced far enough, or at once after {@link #skipWaits}.
 */
public final class FakeClock implements Clock {
  private record ScheduledWakeUp(long at, long serial, CompletableFuture<Void> due) {}

  private final NavigableSet<ScheduledWakeUp> alarms =
      new TreeSet<>(
          Comparator.comparingLong(ScheduledWakeUp::at).thenComparingLong(ScheduledWakeUp::serial));
  private long serial;
  private boolean skipsWaits;

  /** Where the time is headed. It stops at each alarm on the way. */
  private long target;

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

  @Override
  public CompletableFuture<Void> when(long nanos) {
    ScheduledWakeUp alarm;
    boolean isDue;
    synchronized (this) {
      alarm = new ScheduledWakeUp(nanos, serial++, new CompletableFuture<>());
      alarms.add(alarm);
      target = skipsWaits ? Math.max(target, nanos) : target;
      isDue = skipsWaits || nanos <= this.nanos;
    }
    alarm.due.whenComplete((done, failure) -> forget(alarm));
    if (isDue) {
      ring(nanos);
    }
    return alarm.due;
  }

  /**
   * From now on each wait moves the clock to its end, so that one thread can test code that blocks.
   *
   * @return this clock
   */
  public synchronized FakeClock skipWaits() {
    skipsWaits = true;
    return this;
  }

  /** The waits that have not ended, which tells a test that another thread has begun its own. */
  public synchronized int waiting() {
    return alarms.size();
  }

  /**
   * Lets time pass, on the monotonic clock and the wall clock alike. The waits that this ends do so
   * in order, each at its own time, in this thread.
   */
  public void advance(Duration time) {
    long until;
    synchronized (this) {
      until = aimAt(target + time.toNanos());
    }
    ring(until);
  }

  /** Lets time pass until {@link #nanos} reads this, which must not be in the past. */
  public void advanceTo(long nanos) {
    ring(aimAt(nanos));
  }

  /** Steps the wall clock, in either direction, while no time passes. */
  public synchronized void setWallTime(Instant wallTime) {
    offsetNanos = ChronoUnit.NANOS.between(Instant.EPOCH, wallTime) - nanos;
  }

  private synchronized long aimAt(long nanos) {
    if (nanos < target) {
      throw new IllegalArgumentException("Elapsed time cannot go back; step the wall time instead");
    }
    target = nanos;
    return nanos;
  }

  private void ring(long until) {
    for (ScheduledWakeUp alarm = step(until); alarm != null; alarm = step(until)) {
      alarm.due.complete(null);
    }
  }

  private synchronized @Nullable ScheduledWakeUp step(long until) {
    ScheduledWakeUp next =
        alarms.isEmpty() || alarms.first().at > until ? null : alarms.pollFirst();
    nanos = Math.max(nanos, next == null ? until : next.at);
    return next;
  }

  private synchronized void forget(ScheduledWakeUp alarm) {
    alarms.remove(alarm);
  }
}
