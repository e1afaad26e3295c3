package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.Outcome;
import dev.weir.policy.Route;
import dev.weir.policy.Statuses;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A route, with the limits and the breaker that its requests meet. */
public final class RoutePlan {
  /** The enforced limits, then those in shadow, each in the policy's order. */
  final LimitPlan[] limits;

  private final Route route;
  private final int index;
  private final @Nullable Guard guard;

  /** The breakers that watch this route's group. Its routes share the list. */
  private final List<Guard> watchers;

  RoutePlan(
      Route route, int index, List<LimitPlan> limits, @Nullable Guard guard, List<Guard> watchers) {
    this.route = route;
    this.index = index;
    this.limits =
        limits.stream()
            .sorted(Comparator.comparing(plan -> plan.limit().shadow()))
            .toArray(LimitPlan[]::new);
    this.guard = guard;
    this.watchers = watchers;
  }

  public Route route() {
    return route;
  }

  /** The position in {@link Plan#routes}. */
  public int index() {
    return index;
  }

  public @Nullable Breaker breaker() {
    return guard == null ? null : guard.breaker();
  }

  Outcome outcomeOf(int status) {
    return outcome(guard == null ? Statuses.SERVER_ERRORS : guard.failureOn(), status);
  }

  /**
   * Tells this route's breaker, and those that watch it, how a call ended.
   *
   * @param status what the upstream answered, or 0. Where it explains the outcome, each watcher
   *     judges it by its own {@code failure_on}
   */
  void callEnded(long permit, Outcome outcome, int status, long latencyNanos, long now) {
    for (int i = 0; i < watchers.size(); i++) {
      Guard watcher = watchers.get(i);
      boolean byStatus = status != 0 && outcome == outcomeOf(status);
      Outcome seen = byStatus ? outcome(watcher.failureOn(), status) : outcome;
      watcher.breaker().observe(seen, latencyNanos, now);
    }
    if (guard != null && guard.watches()) {
      guard.breaker().recordUnjudged(permit, outcome, latencyNanos, now);
    } else if (guard != null) {
      guard.breaker().record(permit, outcome, latencyNanos, now);
    }
  }

  private static Outcome outcome(Statuses failureOn, int status) {
    return failureOn.contains(status) ? Outcome.FAILURE : Outcome.SUCCESS;
  }
}
