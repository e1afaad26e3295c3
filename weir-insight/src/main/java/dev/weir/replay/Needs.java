package dev.weir.replay;

import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.limit.Algorithm;
import dev.weir.log.Detail;
import dev.weir.log.LogEntry;
import dev.weir.log.LogField;
import dev.weir.policy.BreakerRule;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each route reads from a line, worked out once so that a request pays only for its own. */
final class Needs {
  /**
   * One route's.
   *
   * @param end whether anything depends on how or when its requests end
   * @param duration whether they cannot be judged without their durations
   */
  private record OfRoute(List<Detail> details, boolean end, boolean duration) {}

  private final LogField[] fields;
  private final OfRoute[] routes;
  private final OfRoute routing;
  private final boolean hasDurations;

  Needs(Plan plan, Replayable replayable, boolean hasDurations) {
    this.hasDurations = hasDurations;
    fields = replayable.inputs().fields().toArray(LogField[]::new);
    routing = new OfRoute(List.copyOf(replayable.inputs().details(null)), false, false);
    Map<String, List<BreakerRule>> watchers = new HashMap<>();
    for (Route route : plan.policy().routes()) {
      BreakerRule rule = route.breaker();
      if (rule != null && rule.watch() != null) {
        watchers.computeIfAbsent(rule.watch(), group -> new ArrayList<>()).add(rule);
      }
    }
    routes =
        plan.routes().stream()
            .map(RoutePlan::route)
            .map(route -> of(route, watchers.getOrDefault(route.group(), List.of()), replayable))
            .toArray(OfRoute[]::new);
  }

  private static OfRoute of(Route route, List<BreakerRule> watchers, Replayable replayable) {
    List<BreakerRule> breakers = new ArrayList<>(watchers);
    if (route.breaker() != null) {
      breakers.add(route.breaker());
    }
    boolean duration =
        route.limits().stream().anyMatch(limit -> limit.algorithm() == Algorithm.IN_FLIGHT)
            || breakers.stream()
                .flatMap(rule -> rule.settings().openWhen().stream())
                .anyMatch(Replayable::readsLatency);
    boolean end =
        duration
            || !breakers.isEmpty()
            || route.limits().stream().anyMatch(l -> l.chargeOn() != null || l.surge() != null);
    return new OfRoute(List.copyOf(replayable.inputs().details(route)), end, duration);
  }

  /** Whether the line says all that its route, or finding that it has none, depends on. */
  boolean areMetBy(LogEntry entry, @Nullable RoutePlan route) {
    for (LogField field : fields) {
      if (!entry.has(field)) {
        return false;
      }
    }
    OfRoute needs = route == null ? routing : routes[route.index()];
    for (int i = 0; i < needs.details.size(); i++) {
      if (!entry.has(needs.details.get(i))) {
        return false;
      }
    }
    return !needs.duration || entry.durationMicros() >= 0;
  }

  boolean endMatters(RoutePlan route) {
    return routes[route.index()].end;
  }

  /** Whether the logs say when its requests end, and that matters. */
  boolean isTimed(RoutePlan route) {
    return hasDurations && endMatters(route);
  }
}
