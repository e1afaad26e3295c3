package dev.weir.scale.surge;

import dev.weir.breaker.BreakerState;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.overload.ConcurrencyGate;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * How one route's calls fare, as one surge sees them. Latency is a geometric mean, which one long
 * call cannot swell, and is compared with the route's own, since a sale shifts the mix of routes.
 */
public final class RouteCallStats {
  /** Added to each latency, so that the jitter of a very quick upstream is no doubling. */
  private static final double JITTER_NANOS = 5e6;

  private static final double LOG_UNITS = 1024;

  /**
   * What has happened since the last reading.
   *
   * @param latencyGrowth the sum, over the responses, of the logarithm of latency over the usual
   * @param trouble what the breaker or a gate says is wrong
   */
  record CallSummary(
      long responses, long failures, double latencyGrowth, @Nullable String trouble) {}

  private final String route;
  private final LongAdder responses = new LongAdder();
  private final LongAdder failures = new LongAdder();
  private final LongAdder logLatencies = new LongAdder();

  private @Nullable BreakerStateMachine breaker;
  private List<ConcurrencyGate> gates = List.of();
  private long rejections;
  private long sheds;
  private double usual;
  private long readings;

  RouteCallStats(String route) {
    this.route = route;
  }

  /** Safe for any thread, unlike the rest. */
  public void callEnded(boolean failed, long latencyNanos) {
    if (failed) {
      failures.increment();
    } else {
      logLatencies.add(Math.round(LOG_UNITS * Math.log1p(latencyNanos / JITTER_NANOS)));
      responses.increment();
    }
  }

  void watch(@Nullable BreakerStateMachine breaker, List<ConcurrencyGate> gates) {
    this.breaker = breaker;
    this.gates = gates;
    this.sheds = sheds();
  }

  /**
   * Takes a reading.
   *
   * @param learning how far this reading may move the usual latency, from 0 to 1
   */
  CallSummary read(double learning, long now) {
    long responded = responses.sumThenReset();
    long failed = failures.sumThenReset();
    double logs = logLatencies.sumThenReset() / LOG_UNITS;
    double swelling = readings == 0 ? 0 : logs - responded * usual;
    if (responded > 0 && (learning > 0 || readings == 0)) {
      usual += (logs / responded - usual) * Math.max(learning, 1.0 / ++readings);
    }
    return new CallSummary(responded, failed, swelling, trouble(responded + failed > 0, now));
  }

  private @Nullable String trouble(boolean wasCalled, long now) {
    long shedBefore = sheds;
    sheds = sheds();
    if (breaker != null) {
      long rejectedBefore = rejections;
      rejections = breaker.rejections();
      BreakerState state = breaker.state(now);
      // With no calls to probe it, a breaker stays half-open for ever.
      boolean inUse = wasCalled || rejections != rejectedBefore;
      if (state == BreakerState.OPEN || (state == BreakerState.HALF_OPEN && inUse)) {
        return "the breaker of route " + route + " is not closed";
      }
    }
    return sheds == shedBefore ? null : "an upstream of route " + route + " is shedding load";
  }

  private long sheds() {
    return gates.stream().mapToLong(ConcurrencyGate::sheds).sum();
  }
}
