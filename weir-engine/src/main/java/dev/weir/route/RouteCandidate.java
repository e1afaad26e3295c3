package dev.weir.route;

import dev.weir.policy.Route;
import dev.weir.request.RawPathSegmentLocator;
import dev.weir.request.RequestTarget;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One way to meet a route: one of its hosts with one of its paths. Matches are made when the policy
 * is compiled and hold nothing of a request, so finding one allocates nothing.
 */
public final class RouteCandidate {
  final Route route;
  final ConditionMatcher matcher;
  final CompiledPathCondition path;

  /** Empty for any host. */
  final String host;

  /** The place in the order of {@link RoutePrecedence}; the lowest wins. */
  final int rank;

  /** Whether its place in the index says all, so that a router need not look at its conditions. */
  final boolean isPlain;

  private final int index;

  private RouteCandidate(
      int index,
      Route route,
      ConditionMatcher matcher,
      String host,
      CompiledPathCondition path,
      int rank) {
    this.index = index;
    this.route = route;
    this.matcher = matcher;
    this.host = host;
    this.path = path;
    this.rank = rank;
    this.isPlain = matcher.detailCount() == 0 && path.isSettledByIndex();
  }

  /** Every way to meet these routes, by rank. */
  static List<RouteCandidate> ranked(List<Route> routes) {
    List<RouteCandidate> all = new ArrayList<>();
    for (int i = 0; i < routes.size(); i++) {
      if (routes.get(i).inCode()) {
        continue;
      }
      ConditionMatcher matcher = new ConditionMatcher(routes.get(i).conditions());
      for (String host : matcher.hosts().isEmpty() ? List.of("") : matcher.hosts()) {
        for (CompiledPathCondition path : matcher.paths()) {
          all.add(new RouteCandidate(i, routes.get(i), matcher, host, path, 0));
        }
      }
    }
    all.sort(RoutePrecedence.ORDER);
    for (int rank = 0; rank < all.size(); rank++) {
      RouteCandidate m = all.get(rank);
      all.set(rank, new RouteCandidate(m.index, m.route, m.matcher, m.host, m.path, rank));
    }
    return all;
  }

  /** The route's position in the list that the router was built from. */
  public int index() {
    return index;
  }

  /**
   * A parameter of the target that found this match, fit to be a key: decoded, and in lower case
   * unless the route is case-sensitive.
   *
   * @return null if the path has no such parameter
   */
  public @Nullable String parameter(RequestTarget target, String name) {
    String value = path.parameter(reading(target), name);
    return value == null ? null : value.replace(RequestTarget.INNER_SLASH, '/');
  }

  /**
   * A parameter, or what {@code **} matched, as it was sent, except that a backslash is escaped:
   * some backends take it for a slash. Null if the path has none.
   */
  public @Nullable String sent(RequestTarget target, String name) {
    RequestTarget reading = reading(target);
    PathPattern.ParameterSpan span = path.span(reading, name);
    if (span == null) {
      return null;
    }
    String sent =
        new RawPathSegmentLocator(target, reading != target)
            .cut(span.start(), span.end(), name.equals(PathRewrite.REST));
    // Only a regex's group can have a slash at its edge.
    String canonical = reading.path(true) + "/";
    int length = span.end() - span.start();
    return (length > 0 && canonical.charAt(span.start()) == '/' ? "/" : "")
        + sent.replace("\\", "%5C")
        + (length > 1 && canonical.charAt(span.end() - 1) == '/' ? "/" : "");
  }

  /** The pattern or the regex that matched, as the policy writes it. */
  public String template() {
    String regex = route.conditions().regex();
    return regex != null ? regex : path.pattern().toString();
  }

  /** The reading of the target that found this match. */
  RequestTarget reading(RequestTarget target) {
    RequestTarget unsplit = target.unsplit();
    return unsplit == null || path.matches(target) ? target : unsplit;
  }
}
