package dev.weir.route;

import dev.weir.policy.Route;
import dev.weir.route.RouteConflictCheck.RouteProblem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds routes that are written to keep clients out, and that other routes let them around. */
final class AccessBypassCheck {
  private AccessBypassCheck() {}

  /** What is wrong with this route, among all the others; null for nothing. */
  static @Nullable RouteProblem about(RouteCandidate way, List<RouteCandidate> others) {
    Route route = way.route;
    for (RouteCandidate other : others) {
      if (other.index() == way.index() || other.route.to().isEmpty() || !mayMeetBoth(way, other)) {
        continue;
      }
      if (outranksByHostOrScheme(way, other)) {
        return problem(
            "the access rules of route '%s' do not apply where route '%s' takes its paths to the same upstream",
            way, other, "give both routes the same 'host' and 'scheme', or the same rules");
      }
      if (!other.route.access().isOpen()) {
        continue;
      }
      if (blocks(route)
          && other.rank < way.rank
          && other.route.conditions().ips().isEmpty()
          && !isExceptionTo(way, other)) {
        return problem(
            "route '%s' refuses only the requests that it wins, and route '%s' goes before it",
            way,
            other,
            "to keep these clients out of every route, use 'deny' or 'allow' at the top level or in a group");
      }
      if (!route.conditions().ips().isEmpty()
          && other.rank > way.rank
          && other.route.conditions().ips().isEmpty()
          && !RouteOverlap.coversPaths(way.path, other.path)
          && UpstreamPathMapping.shareAnUpstream(route, other.route)
          && UpstreamPathMapping.changePathsAlike(route, other.route)
          && RouteOverlap.coversPaths(other.path, way.path)
          && others.stream()
              .noneMatch(m -> blocks(m.route) && m.rank > way.rank && m.rank < other.rank)) {
        return problem(
            "clients outside the 'ips' of route '%s' reach the same upstream and path through route '%s'",
            way, other, "to refuse them, write 'allow: { ips: ... }' in place of 'ips'");
      }
    }
    return null;
  }

  /** Whether the route could need advice, so that the others are worth finding. */
  static boolean concerns(Route route) {
    return !route.conditions().ips().isEmpty() || blocks(route) || !route.access().isOpen();
  }

  /** A route that refuses everyone, beside others within its paths, is a deliberate default. */
  private static boolean isExceptionTo(RouteCandidate way, RouteCandidate other) {
    return way.route.conditions().ips().isEmpty()
        && !way.matcher.testsFields()
        && RouteOverlap.coversPaths(way.path, other.path);
  }

  private static boolean outranksByHostOrScheme(RouteCandidate way, RouteCandidate other) {
    return other.rank < way.rank
        && !other.route.access().isAsStrictAs(way.route.access())
        && UpstreamPathMapping.shareAnUpstream(way.route, other.route)
        && UpstreamPathMapping.changePathsAlike(way.route, other.route)
        && RouteOverlap.coversPaths(other.path, way.path)
        && !RouteOverlap.coversPaths(way.path, other.path);
  }

  private static boolean blocks(Route route) {
    return route.respond() != null
        && (route.respond().status() == 401 || route.respond().status() == 403);
  }

  private static boolean mayMeetBoth(RouteCandidate way, RouteCandidate other) {
    return (way.host.isEmpty() || other.host.isEmpty() || way.host.equals(other.host))
        && (way.matcher.methods().isEmpty()
            || way.matcher.methods().stream().anyMatch(other.matcher::acceptsMethod))
        && (RouteOverlap.meets(way.path, other.path) || RouteOverlap.meets(other.path, way.path));
  }

  private static RouteProblem problem(
      String cause, RouteCandidate way, RouteCandidate other, String advice) {
    return new RouteProblem(
        way.route.name(), false, cause.formatted(way.route.name(), other.route.name()), advice);
  }
}
