package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.BreakerState;
import dev.weir.breaker.Outcome;
import dev.weir.overload.Gate;
import dev.weir.scale.Surge;
import dev.weir.scale.Vitals;
import dev.weir.scale.WarmUp;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the surges and warm-ups of a route's limits how its calls end. */
final class Feedback {
  private static final int TOO_MANY_REQUESTS = 429;

  private final String route;
  private final @Nullable Breaker breaker;
  private final List<Vitals> vitals = new ArrayList<>();
  private final List<WarmUp> warmUps = new ArrayList<>();

  private Feedback(String route, @Nullable Breaker breaker) {
    this.route = route;
    this.breaker = breaker;
  }

  /** Null if no limit listens. */
  static @Nullable Feedback of(
      String route, List<LimitPlan> limits, @Nullable Breaker breaker, Collection<Inlet> inlets) {
    Feedback feedback = new Feedback(route, breaker);
    List<Gate> gates = inlets.stream().map(Inlet::gate).toList();
    for (LimitPlan limit : limits) {
      Surge surge = limit.scale(Surge.class);
      WarmUp warmUp = limit.scale(WarmUp.class);
      if (surge != null) {
        feedback.vitals.add(surge.watch(route, breaker, gates));
      } else if (warmUp != null && breaker != null) {
        feedback.warmUps.add(warmUp);
      }
    }
    return feedback.vitals.isEmpty() && feedback.warmUps.isEmpty() ? null : feedback;
  }

  boolean isBreakerClosed(long now) {
    return breaker == null || breaker.state(now) == BreakerState.CLOSED;
  }

  /** Call it once the breaker has heard of the call, with how the breaker stood before. */
  void callEnded(Outcome outcome, int status, long latencyNanos, boolean wasClosed, long now) {
    boolean failed = outcome == Outcome.FAILURE || status == TOO_MANY_REQUESTS;
    for (int i = 0; outcome != Outcome.IGNORED && i < vitals.size(); i++) {
      vitals.get(i).callEnded(failed, latencyNanos);
    }
    if (!wasClosed && isBreakerClosed(now)) {
      warmUps.forEach(warmUp -> warmUp.recovered(route, now));
    }
  }
}
