package dev.weir.engine;

import java.util.concurrent.Executor;

/** Runs a ticket's steps one at a time: an event loop, or a replay's heap of future events. */
public interface Lane extends Executor {
  /** The time on the engine's clock. */
  long nanos();

  /** Runs a step on this lane soon. Any thread may call this. */
  @Override
  void execute(Runnable step);

  /** Runs a step on this lane once the clock has reached {@code atNanos}. */
  Alarm schedule(Runnable step, long atNanos);

  /** A step that has not run yet. */
  interface Alarm {
    void cancel();
  }
}
