package dev.weir.gateway.transport;

import org.jspecify.annotations.Nullable;

/**
 * A timeout that costs one store to move later. It fires on its loop, up to one tick late, and only
 * that loop may touch it.
 */
public final class Deadline {
  static final long NEVER = Long.MAX_VALUE;

  private final TimerWheel wheel;
  final Runnable expired;
  long atNanos = NEVER;

  /** The tick at which the wheel next looks at this deadline, or {@link #NEVER}. */
  long tick = NEVER;

  @Nullable Deadline previous;
  @Nullable Deadline next;

  Deadline(TimerWheel wheel, Runnable expired) {
    this.wheel = wheel;
    this.expired = expired;
  }

  /** Fires at this time, in place of any other. */
  public void set(long atNanos) {
    this.atNanos = atNanos;
    if (TimerWheel.tickOf(atNanos) < tick) {
      wheel.place(this);
    }
  }

  /** Does not fire until it is set again. */
  public void suspend() {
    atNanos = NEVER;
  }

  /** Suspends the deadline and lets go of its owner at once. */
  public void cancel() {
    suspend();
    wheel.remove(this);
  }
}
