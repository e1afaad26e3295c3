package dev.weir.engine.route;

import dev.weir.breaker.BreakerState;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.scale.WarmUpRateMultiplier;
import dev.weir.scale.surge.RouteCallStats;
import dev.weir.scale.surge.SurgeRateMultiplier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the surges and warm-ups of a route's limits how its calls end. */
final class SurgeAndWarmUpFeedback {
  private static final int TOO_MANY_REQUESTS = 429;

  private final String route;
  private final @Nullable BreakerStateMachine breaker;
  private final List<ConcurrencyGate> gates;
  private final List<SurgeRateMultiplier> surges = new ArrayList<>();
  private final List<RouteCallStats> callStats = new ArrayList<>();
  private final List<WarmUpRateMultiplier> warmUps = new ArrayList<>();

  private SurgeAndWarmUpFeedback(
      String route, @Nullable BreakerStateMachine breaker, List<ConcurrencyGate> gates) {
    this.gates = gates;
    this.route = route;
    this.breaker = breaker;
  }

  /** Null if no limit listens. */
  static @Nullable SurgeAndWarmUpFeedback of(
      String route,
      List<CompiledLimit> limits,
      @Nullable BreakerStateMachine breaker,
      Collection<RouteConcurrencyGate> routeGates) {
    SurgeAndWarmUpFeedback feedback =
        new SurgeAndWarmUpFeedback(
            route, breaker, routeGates.stream().map(RouteConcurrencyGate::gate).toList());
    for (CompiledLimit limit : limits) {
      SurgeRateMultiplier surge = limit.scale(SurgeRateMultiplier.class);
      WarmUpRateMultiplier warmUp = limit.scale(WarmUpRateMultiplier.class);
      if (surge != null) {
        feedback.surges.add(surge);
      } else if (warmUp != null && breaker != null) {
        feedback.warmUps.add(warmUp);
      }
    }
    return feedback.surges.isEmpty() && feedback.warmUps.isEmpty() ? null : feedback;
  }

  /** Call it once, before the route serves. */
  void connect() {
    surges.forEach(surge -> callStats.add(surge.watch(route, breaker, gates)));
  }

  boolean isBreakerClosed(long client, long now) {
    return breaker == null || breaker.state(client, now) == BreakerState.CLOSED;
  }

  /** Call it once the breaker has heard of the call, with how the breaker stood before. */
  void callEnded(CallOutcome outcome, int status, long latencyNanos, boolean wasClosed, long now) {
    boolean failed = outcome == CallOutcome.FAILURE || status == TOO_MANY_REQUESTS;
    for (int i = 0; outcome != CallOutcome.IGNORED && i < callStats.size(); i++) {
      callStats.get(i).callEnded(failed, latencyNanos);
    }
    if (!wasClosed && isBreakerClosed(BreakerStateMachine.ANY_CLIENT, now)) {
      warmUps.forEach(warmUp -> warmUp.recovered(route, now));
    }
  }
}
