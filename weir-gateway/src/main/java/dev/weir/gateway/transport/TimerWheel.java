package dev.weir.gateway.transport;

import dev.weir.gateway.logging.UnexpectedErrorLog;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One loop's deadlines, in a ring of lists by tick. A deadline that was moved later stays in its
 * slot and is placed again when the slot comes round, so a busy connection never touches the ring.
 */
final class TimerWheel {
  private static final int TICK_BITS = 24;
  static final long TICK_NANOS = 1L << TICK_BITS;
  private static final int SLOTS = 1024;

  private final @Nullable Deadline[] slots = new Deadline[SLOTS];
  private final Consumer<Throwable> failures;
  private long swept;

  TimerWheel(long now, Consumer<Throwable> failures) {
    this.failures = failures;
    swept = now >> TICK_BITS;
  }

  /** The first tick that starts after this time. */
  static long tickOf(long nanos) {
    return (nanos >> TICK_BITS) + 1;
  }

  void place(Deadline deadline) {
    remove(deadline);
    deadline.tick = Math.min(Math.max(tickOf(deadline.atNanos), swept + 1), swept + SLOTS - 1);
    Deadline first = slots[slot(deadline.tick)];
    deadline.next = first;
    if (first != null) {
      first.previous = deadline;
    }
    slots[slot(deadline.tick)] = deadline;
  }

  void remove(Deadline deadline) {
    if (deadline.tick == Deadline.NEVER) {
      return;
    }
    if (deadline.previous == null) {
      slots[slot(deadline.tick)] = deadline.next;
    } else {
      deadline.previous.next = deadline.next;
    }
    if (deadline.next != null) {
      deadline.next.previous = deadline.previous;
    }
    deadline.previous = null;
    deadline.next = null;
    deadline.tick = Deadline.NEVER;
  }

  /** Fires every deadline that has passed. */
  void sweep(long now) {
    long last = now >> TICK_BITS;
    swept = Math.max(swept, last - SLOTS);
    while (swept < last) {
      int slot = slot(++swept);
      for (Deadline due = slots[slot]; due != null; due = slots[slot]) {
        remove(due);
        if (due.atNanos <= now) {
          due.suspend();
          UnexpectedErrorLog.run(due.expired, failures);
        } else if (due.atNanos != Deadline.NEVER) {
          place(due);
        }
      }
    }
  }

  private static int slot(long tick) {
    return (int) tick & (SLOTS - 1);
  }
}
