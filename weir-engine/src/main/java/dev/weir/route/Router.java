package dev.weir.route;

import dev.weir.policy.Route;
import dev.weir.request.HostNormalizer;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a request's route: the first, in the order of {@link RoutePrecedence}, that it matches.
 *
 * <p>A request that is {@linkplain ConditionMatcher doubtful} may match a route without surely
 * matching it. Then the routes after that one stay in the running, up to the first that is sure,
 * and a later one takes over if it leads to the same place under stricter limits. So doubt cannot
 * pick a lax route.
 *
 * <p>Immutable, and safe for any number of threads.
 */
public final class Router {
  /** For routes of which none is a redirect. */
  public static final Predicate<RouteCandidate> NO_LOOPS = match -> false;

  private final List<RouteCandidate> ranked;
  private final RouteIndex index;
  private final boolean anyTestsFields;

  public Router(List<Route> routes) {
    ranked = RouteCandidate.ranked(routes);
    index = new RouteIndex(ranked);
    anyTestsFields = ranked.stream().anyMatch(candidate -> candidate.matcher.testsFields());
  }

  /** Null if no route matches. */
  public @Nullable RouteCandidate find(
      RequestView request, RequestTarget target, ResolvedClientOrigin origin) {
    return find(request, target, origin, NO_LOOPS);
  }

  /** The same, but passes over each redirect that would send the request to its own URL. */
  public @Nullable RouteCandidate find(
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin,
      Predicate<RouteCandidate> loops) {
    String host = index.hasHosts() ? HostNormalizer.normalize(request.host()) : "";
    RouteCandidate chosen = next(request, target, origin, host, RouteIndex.START);
    while (chosen != null && loops.test(chosen)) {
      chosen = next(request, target, origin, host, chosen.rank);
    }
    RouteCandidate rival = chosen;
    while (chosen != null && rival != null && !isSure(rival, request, target, origin)) {
      rival = next(request, target, origin, host, rival.rank);
      if (rival != null && isStricter(rival.route, chosen.route)) {
        chosen = rival;
      }
    }
    return chosen;
  }

  /** Every route that some reading of the request leads to, passing over those that redirect. */
  public List<RouteCandidate> findAll(
      RequestView request, RequestTarget target, ResolvedClientOrigin origin) {
    String host = index.hasHosts() ? HostNormalizer.normalize(request.host()) : "";
    List<RouteCandidate> found = new ArrayList<>();
    RouteCandidate match = next(request, target, origin, host, RouteIndex.START);
    while (match != null) {
      boolean serves = match.route.redirect() == null;
      if (serves) {
        found.add(match);
      }
      match =
          serves && isSure(match, request, target, origin)
              ? null
              : next(request, target, origin, host, match.rank);
    }
    return found;
  }

  /** A quick test that {@link #findAll} would add nothing to what {@link #find} has chosen. */
  public boolean isOnlyReading(RequestTarget target) {
    return target.unsplit() == null && !anyTestsFields;
  }

  /** How a target meets the path of the route at this index, whatever else holds; or null. */
  public @Nullable RouteCandidate findOn(int route, RequestTarget target) {
    for (RouteCandidate match : ranked) {
      if (match.index() == route && match.path.matches(match.reading(target))) {
        return match;
      }
    }
    return null;
  }

  /** Why {@link #find} chooses as it does. This looks at every route, so it is not for serving. */
  public RouteExplanation explain(
      RequestView request, RequestTarget target, ResolvedClientOrigin origin) {
    return explain(request, target, origin, NO_LOOPS);
  }

  public RouteExplanation explain(
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin,
      Predicate<RouteCandidate> loops) {
    return RouteExplanation.of(
        ranked, find(request, target, origin, loops), request, target, origin, loops);
  }

  /** The first match after this rank that the request may meet, under either reading. */
  private @Nullable RouteCandidate next(
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin,
      String host,
      int rank) {
    RouteCandidate match = index.next(host, target.path(), rank);
    while (match != null
        && !match.isPlain
        && !(match.matcher.acceptsDetails(request, target, origin, false)
            && (match.path.isSettledByIndex() || match.path.matches(target)))) {
      match = index.next(host, target.path(), match.rank);
    }
    RequestTarget unsplit = target.unsplit();
    RouteCandidate other = unsplit == null ? null : next(request, unsplit, origin, host, rank);
    return other != null && (match == null || other.rank < match.rank) ? other : match;
  }

  private static boolean isSure(
      RouteCandidate match,
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin) {
    RequestTarget unsplit = target.unsplit();
    return (unsplit == null || (match.path.matches(target) && match.path.matches(unsplit)))
        && (match.isPlain
            || !match.matcher.testsFields()
            || match.matcher.acceptsDetails(request, target, origin, true));
  }

  private static boolean isStricter(Route route, Route other) {
    return (route.to().equals(other.to()) || UpstreamPathMapping.shareAnUpstream(route, other))
        && UpstreamPathMapping.changePathsAlike(route, other)
        && Objects.equals(route.respond(), other.respond())
        && RouteLimitComparison.escaped(route, other) != null
        && RouteLimitComparison.escaped(other, route) == null;
  }
}
