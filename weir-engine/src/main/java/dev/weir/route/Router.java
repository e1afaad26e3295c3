package dev.weir.route;

import dev.weir.policy.Route;
import dev.weir.request.Hosts;
import dev.weir.request.Request;
import dev.weir.request.Target;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a request's route: the first, in the order of {@link Precedence}, that it matches.
 *
 * <p>A request that is {@linkplain Matcher doubtful} may match a route without surely matching it.
 * Then the routes after that one stay in the running, up to the first that is sure, and a later one
 * takes over if it leads to the same place under stricter limits. So doubt cannot pick a lax route.
 *
 * <p>Immutable, and safe for any number of threads.
 */
public final class Router {
  private final List<Match> ranked;
  private final RouteIndex index;

  public Router(List<Route> routes) {
    ranked = Match.ranked(routes);
    index = new RouteIndex(ranked);
  }

  /** Null if no route matches. */
  public @Nullable Match find(Request request, Target target, Origin origin) {
    String host = index.hasHosts() ? Hosts.normalize(request.host()) : "";
    Match chosen = next(request, target, origin, host, RouteIndex.START);
    Match rival = chosen;
    while (chosen != null && rival != null && !isSure(rival, request, target, origin)) {
      rival = next(request, target, origin, host, rival.rank);
      if (rival != null && isStricter(rival.route, chosen.route)) {
        chosen = rival;
      }
    }
    return chosen;
  }

  /** How a target meets the path of the route at this index, whatever else holds; or null. */
  public @Nullable Match findOn(int route, Target target) {
    for (Match match : ranked) {
      if (match.index() == route && match.path.matches(match.reading(target))) {
        return match;
      }
    }
    return null;
  }

  /** Why {@link #find} answers as it does. This looks at every route, so it is not for serving. */
  public Explanation explain(Request request, Target target, Origin origin) {
    return Explanation.of(ranked, find(request, target, origin), request, target, origin);
  }

  /** The first match after this rank that the request may meet, under either reading. */
  private @Nullable Match next(
      Request request, Target target, Origin origin, String host, int rank) {
    Match match = index.next(host, target.path(), rank);
    while (match != null
        && !match.isPlain
        && !(match.matcher.acceptsDetails(request, target, origin, false)
            && (match.path.isSettledByIndex() || match.path.matches(target)))) {
      match = index.next(host, target.path(), match.rank);
    }
    Target unsplit = target.unsplit();
    Match other = unsplit == null ? null : next(request, unsplit, origin, host, rank);
    return other != null && (match == null || other.rank < match.rank) ? other : match;
  }

  private static boolean isSure(Match match, Request request, Target target, Origin origin) {
    Target unsplit = target.unsplit();
    return (unsplit == null || (match.path.matches(target) && match.path.matches(unsplit)))
        && (match.isPlain
            || !match.matcher.testsFields()
            || match.matcher.acceptsDetails(request, target, origin, true));
  }

  private static boolean isStricter(Route route, Route other) {
    return (route.to().equals(other.to()) || Reach.shareAnUpstream(route, other))
        && Reach.changePathsAlike(route, other)
        && Objects.equals(route.respond(), other.respond())
        && Strictness.escaped(route, other) != null
        && Strictness.escaped(other, route) == null;
  }
}
