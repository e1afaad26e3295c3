package dev.weir.replay;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.limit.Algorithm;
import dev.weir.log.LogEntry;
import dev.weir.log.LogField;
import dev.weir.log.RequiredLogDetail;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each route reads from a line, worked out once so that a request pays only for its own. */
final class RouteLogRequirements {
  /**
   * One route's.
   *
   * @param end whether anything depends on how or when its requests end
   * @param duration whether they cannot be judged without their durations
   */
  private record RequiredDetails(List<RequiredLogDetail> details, boolean end, boolean duration) {}

  private final LogField[] fields;
  private final RequiredDetails[] routes;
  private final RequiredDetails routing;
  private final boolean hasDurations;

  RouteLogRequirements(CompiledPolicy compiled, ReplayablePolicy replayable, boolean hasDurations) {
    this.hasDurations = hasDurations;
    fields = replayable.inputs().fields().toArray(LogField[]::new);
    routing = new RequiredDetails(List.copyOf(replayable.inputs().details(null)), false, false);
    Map<String, List<BreakerPolicy>> watchers = new HashMap<>();
    for (Route route : compiled.policy().routes()) {
      BreakerPolicy rule = route.breaker();
      if (rule != null && rule.watch() != null) {
        watchers.computeIfAbsent(rule.watch(), group -> new ArrayList<>()).add(rule);
      }
    }
    routes =
        compiled.routes().stream()
            .map(CompiledRoute::route)
            .map(route -> of(route, watchers.getOrDefault(route.group(), List.of()), replayable))
            .toArray(RequiredDetails[]::new);
  }

  private static RequiredDetails of(
      Route route, List<BreakerPolicy> watchers, ReplayablePolicy replayable) {
    List<BreakerPolicy> breakers = new ArrayList<>(watchers);
    if (route.breaker() != null) {
      breakers.add(route.breaker());
    }
    boolean duration =
        route.limits().stream().anyMatch(limit -> limit.algorithm() == Algorithm.IN_FLIGHT)
            || breakers.stream()
                .flatMap(rule -> rule.settings().openWhen().stream())
                .anyMatch(ReplayablePolicy::readsLatency);
    boolean end =
        duration
            || !breakers.isEmpty()
            || route.limits().stream().anyMatch(l -> l.chargeOn() != null || l.surge() != null);
    return new RequiredDetails(List.copyOf(replayable.inputs().details(route)), end, duration);
  }

  /** Whether the line says all that its route, or finding that it has none, depends on. */
  boolean areMetBy(LogEntry entry, @Nullable CompiledRoute route) {
    for (LogField field : fields) {
      if (!entry.has(field)) {
        return false;
      }
    }
    RequiredDetails needs = route == null ? routing : routes[route.index()];
    for (int i = 0; i < needs.details.size(); i++) {
      if (!entry.has(needs.details.get(i))) {
        return false;
      }
    }
    return !needs.duration || entry.durationMicros() >= 0;
  }

  boolean endMatters(CompiledRoute route) {
    return routes[route.index()].end;
  }

  /** Whether the logs say when its requests end, and that matters. */
  boolean isTimed(CompiledRoute route) {
    return hasDurations && endMatters(route);
  }
}
