package dev.weir.schedule;

import dev.weir.limit.IoThread;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs a ticket's steps one at a time: an event loop, or a replay's heap of future events. */
public interface Scheduler extends Executor {
  /** The time on the engine's clock. */
  long nanos();

  /** Runs a step on this scheduler soon. Any thread may call this. */
  @Override
  void execute(Runnable step);

  /** Runs a step on this scheduler once the clock has reached {@code atNanos}. */
  ScheduledTask schedule(Runnable step, long atNanos);

  /** Its own thread, if a store's calls can be made there. */
  default @Nullable IoThread ioThread() {
    return null;
  }

  /** A step that has not run yet. */
  interface ScheduledTask {
    void cancel();
  }
}
