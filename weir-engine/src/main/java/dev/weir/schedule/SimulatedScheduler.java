package dev.weir.schedule;

import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler whose time moves only when it is told to: a heap of future steps, which run in time
 * order with ties as they were scheduled. One thread.
 *
 * <p>A cancelled step stays in the heap until such steps are half of it, and then they all leave at
 * once. So cancelling takes constant time on average, and the heap is at most twice what is due.
 */
public class SimulatedScheduler implements Scheduler {
  private final class PendingTask implements ScheduledTask, Comparable<PendingTask> {
    final long atNanos;
    final long order = scheduled++;

    /** Null once it has run or been cancelled. */
    @Nullable Runnable step;

    PendingTask(long atNanos, Runnable step) {
      this.atNanos = atNanos;
      this.step = step;
    }

    @Override
    public void cancel() {
      if (step != null) {
        step = null;
        if (++cancelled > future.size() / 2) {
          future.removeIf(event -> event.step == null);
          cancelled = 0;
        }
      }
    }

    @Override
    public int compareTo(PendingTask other) {
      int byTime = Long.compare(atNanos, other.atNanos);
      return byTime != 0 ? byTime : Long.compare(order, other.order);
    }
  }

  private final PriorityQueue<PendingTask> future = new PriorityQueue<>();
  private long nanos;
  private long scheduled;
  private int cancelled;

  /** Runs every step that is due by then, each at its own time, and stops there. */
  public final void runUntil(long untilNanos) {
    runDue(untilNanos);
    nanos = Math.max(nanos, untilNanos);
  }

  /** Lets time run on until no step is left. */
  public final void drain() {
    runDue(Long.MAX_VALUE);
  }

  private void runDue(long untilNanos) {
    while (!future.isEmpty() && future.element().atNanos <= untilNanos) {
      PendingTask event = future.remove();
      Runnable step = event.step;
      if (step == null) {
        cancelled--;
      } else {
        event.step = null;
        nanos = Math.max(nanos, event.atNanos);
        step.run();
      }
    }
  }

  /** The steps in the heap, cancelled ones too. */
  final int size() {
    return future.size();
  }

  @Override
  public final long nanos() {
    return nanos;
  }

  @Override
  public final void execute(Runnable step) {
    schedule(step, nanos);
  }

  @Override
  public final ScheduledTask schedule(Runnable step, long atNanos) {
    PendingTask event = new PendingTask(atNanos, step);
    future.add(event);
    return event;
  }
}
