package dev.weir.bench.overload;

import java.util.function.Consumer;

/** One gateway's way of choosing the calls that it forwards. */
interface SimulatedLimiter {
  /** How a forwarded call ended. */
  enum SimulatedOutcome {
    SUCCEEDED,
    FAILED,
    TIMED_OUT
  }

  /** Runs one of the two, now or later. {@code forward} is given the way to report the end. */
  void offer(SimulatedCall call, Consumer<Consumer<SimulatedOutcome>> forward, Runnable shed);

  int limit();
}
