package dev.weir.bench.overload;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import java.util.function.Consumer;

/** A limit of Netflix's concurrency-limits, told of errors and timeouts as its manual asks. */
final class NetflixLimiter implements SimulatedLimiter {
  private final SimpleLimiter<SimulatedCall> limiter;

  NetflixLimiter(SimulationClock time, Limit limit) {
    limiter = SimpleLimiter.newBuilder().limit(limit).nanoClock(time::nanos).build();
  }

  @Override
  public void offer(
      SimulatedCall call, Consumer<Consumer<SimulatedOutcome>> forward, Runnable shed) {
    limiter
        .acquire(call)
        .ifPresentOrElse(
            permit ->
                forward.accept(
                    end -> {
                      switch (end) {
                        case SUCCEEDED -> permit.onSuccess();
                        case FAILED -> permit.onIgnore();
                        case TIMED_OUT -> permit.onDropped();
                      }
                    }),
            shed);
  }

  @Override
  public int limit() {
    return limiter.getLimit();
  }
}
