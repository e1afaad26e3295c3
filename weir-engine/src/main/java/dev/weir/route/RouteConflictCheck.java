package dev.weir.route;

import dev.weir.policy.Limit;
import dev.weir.policy.Route;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds routes that can never win, and limits that a client can walk around.
 *
 * <p>A route is compared only with those that the router's own index offers for a sample of its
 * paths, and with a bounded number of them, so the work grows with the routes and not with their
 * pairs. An error is always proved; a fault may be missed.
 */
public final class RouteConflictCheck {
  private static final int MOST_RIVALS = 32;

  /** Stands for every method that no route names. */
  private static final String OTHER_METHOD = "";

  /** A fault in the named route. The text quotes only names, never a value that may be a secret. */
  public record RouteProblem(String route, boolean isError, String cause, String suggestion) {}

  private final List<RouteCandidate> ranked;
  private final RouteIndex index;
  private final PathIndex everyHost = new PathIndex();
  private final Map<Integer, RouteProblem> findings = new TreeMap<>();

  private RouteConflictCheck(List<Route> routes) {
    ranked = RouteCandidate.ranked(routes);
    index = new RouteIndex(ranked);
    ranked.forEach(everyHost::add);
  }

  /** At most one finding for each route, in the routes' order. */
  public static List<RouteProblem> check(List<Route> routes) {
    RouteConflictCheck check = new RouteConflictCheck(routes);
    Map<Integer, List<RouteCandidate>> ways = new LinkedHashMap<>();
    check.ranked.forEach(m -> ways.computeIfAbsent(m.index(), i -> new ArrayList<>()).add(m));
    ways.values().forEach(check::findDeadRoute);
    if (check.ranked.stream()
        .anyMatch(
            m -> !m.host.isEmpty() || m.matcher.testsFields() || m.matcher.scheme() != null)) {
      check.ranked.forEach(check::findDetours);
    }
    check.findRewrittenDetours();
    check.findAccessDetours();
    return List.copyOf(check.findings.values());
  }

  private void findAccessDetours() {
    ranked.stream()
        .filter(way -> AccessBypassCheck.concerns(way.route))
        .limit(MOST_RIVALS)
        .forEach(
            way ->
                findings.computeIfAbsent(
                    way.index(), index -> AccessBypassCheck.about(way, ranked)));
  }

  private void findDeadRoute(List<RouteCandidate> ways) {
    RouteCandidate first = ways.get(0);
    String name = first.route.name();
    if (first.path.regex() != null) {
      String start = RegexPrefix.of(first.path.regex().pattern()).text();
      if (!start.isEmpty() && (!start.startsWith("/") || start.contains("//"))) {
        findings.put(
            first.index(),
            new RouteProblem(
                name,
                true,
                "route '" + name + "' can never win: its regex matches no path",
                "a regex must match the whole path, which starts with '/' and has no '//'"));
        return;
      }
    }
    Map<String, RoutePrecedence> winners = new LinkedHashMap<>();
    for (RouteCandidate way : ways) {
      List<RouteCandidate> rivals = rivalsOnItsHost(way);
      for (String method : methodsOf(way)) {
        RouteCandidate winner = covering(way, method, rivals);
        if (winner == null) {
          return;
        }
        if (winner.index() != way.index()) {
          winners.putIfAbsent(winner.route.name(), RoutePrecedence.deciding(winner, way));
        }
      }
    }
    List<String> causes = new ArrayList<>();
    winners.forEach((winner, rule) -> causes.add("'" + winner + "', which " + rule.reason));
    findings.put(
        first.index(),
        new RouteProblem(
            name,
            true,
            "route '"
                + name
                + "' can never win: all of its requests go to "
                + String.join(", or to ", causes),
            "remove it, or tell the routes apart by path, host, methods or another condition"));
  }

  private static @Nullable RouteCandidate covering(
      RouteCandidate way, String method, List<RouteCandidate> rivals) {
    for (RouteCandidate rival : rivals) {
      if (takes(rival, way, method) && RouteOverlap.coversPaths(rival.path, way.path)) {
        return rival;
      }
    }
    return null;
  }

  /**
   * Whether, on a path that both accept, the rival gets every request with this method. A redirect
   * does not get those that it would send to their own URL.
   */
  private static boolean takes(RouteCandidate rival, RouteCandidate way, String method) {
    return rival.rank < way.rank
        && (rival.route.redirect() == null
            || Objects.equals(rival.route.redirect(), way.route.redirect()))
        && rival.matcher.acceptsMethod(method)
        && RouteOverlap.coversChoices(rival, way)
        && RouteOverlap.coversIps(rival, way);
  }

  /** Compares a route with each other one that can win on its sample path, both ways round. */
  private void findDetours(RouteCandidate way) {
    String path = Latin1Text.fold(RouteOverlap.sample(way.path));
    SortedSet<RouteCandidate> near = new TreeSet<>(Comparator.comparingInt(match -> match.rank));
    near.addAll(rivalsOnItsHost(way));
    near.addAll(candidates(rank -> everyHost.next(path, rank, null)));
    Map<CompiledPathCondition, Boolean> meets = new HashMap<>();
    near.removeIf(m -> !meets.computeIfAbsent(m.path, rule -> RouteOverlap.meets(rule, way.path)));
    for (RouteCandidate other : near) {
      if (UpstreamPathMapping.shareAnUpstream(way.route, other.route)
          && UpstreamPathMapping.changePathsAlike(way.route, other.route)) {
        warnOfDetour(way, other, near);
        warnOfDetour(other, way, near);
      }
    }
  }

  private void warnOfDetour(RouteCandidate limited, RouteCandidate lax, Set<RouteCandidate> near) {
    boolean limitedFirst = limited.rank < lax.rank;
    if (findings.containsKey(limited.index())
        || !RouteOverlap.coversIps(lax, limited)
        || RouteOverlap.coversChoices(limitedFirst ? limited : lax, limitedFirst ? lax : limited)) {
      return;
    }
    Limit limit = RouteLimitComparison.escaped(limited.route, lax.route);
    if (limit == null || !bothCanWin(limited, lax, near)) {
      return;
    }
    boolean byHost = !limited.host.equals(lax.host);
    boolean byScheme = !Objects.equals(limited.matcher.scheme(), lax.matcher.scheme());
    warn(
        limited,
        lax,
        limit,
        "its choice of " + (byHost ? "Host" : byScheme ? "scheme" : "headers or query"));
  }

  /** Follows a sample of each limited route's paths to its upstream, and back through others. */
  private void findRewrittenDetours() {
    List<UpstreamPathMapping> all = ranked.stream().map(UpstreamPathMapping::of).toList();
    Map<String, List<UpstreamPathMapping>> rewriters = new HashMap<>();
    for (UpstreamPathMapping to : all.stream().filter(to -> to.rewrite() != null).toList()) {
      for (String upstream : UpstreamPathMapping.upstreams(to.way().route)) {
        rewriters.computeIfAbsent(upstream, name -> new ArrayList<>()).add(to);
      }
    }
    for (UpstreamPathMapping limited : rewriters.isEmpty() ? List.<UpstreamPathMapping>of() : all) {
      Route route = limited.way().route;
      RequestTarget given = route.limits().isEmpty() ? null : limited.sample();
      if (given != null) {
        Stream<UpstreamPathMapping> direct =
            candidates(rank -> everyHost.next(given.path(), rank, null)).stream()
                .map(way -> all.get(way.rank))
                .filter(to -> limited.rewrite() != null && to.rewrite() == null);
        Stream<UpstreamPathMapping> rewritten =
            UpstreamPathMapping.upstreams(route).stream()
                .flatMap(
                    name -> rewriters.getOrDefault(name, List.of()).stream().limit(MOST_RIVALS));
        Stream.concat(direct, rewritten).forEach(lax -> warnOfRewrite(limited.way(), lax, given));
      }
    }
  }

  private void warnOfRewrite(
      RouteCandidate limited, UpstreamPathMapping other, RequestTarget given) {
    RouteCandidate lax = other.way();
    Limit limit = RouteLimitComparison.escaped(limited.route, lax.route);
    if (limit == null
        || findings.containsKey(limited.index())
        || !UpstreamPathMapping.shareAnUpstream(limited.route, lax.route)
        || !RouteOverlap.coversIps(lax, limited)) {
      return;
    }
    RequestTarget asked = other.askedFor(given);
    if (asked != null) {
      Set<RouteCandidate> near =
          new HashSet<>(candidates(rank -> index.next(lax.host, asked.path(), rank)));
      near.removeIf(rival -> !rival.path.matches(asked));
      if (anyMethodOfBoth(
          limited, lax, method -> near.stream().noneMatch(m -> takes(m, lax, method)))) {
        warn(limited, lax, limit, "way of a 'rewrite' or 'strip_prefix'");
      }
    }
  }

  private void warn(RouteCandidate limited, RouteCandidate lax, Limit limit, String means) {
    findings.put(
        limited.index(),
        new RouteProblem(
            limited.route.name(),
            false,
            "by %s, a client can reach the same upstream and path as route '%s'"
                    .formatted(means, limited.route.name())
                + " through route '%s', without the limit '%s'"
                    .formatted(lax.route.name(), limit.fullName()),
            "put the limit in a group that both routes share, or at the top level with 'when'"));
  }

  private static boolean bothCanWin(RouteCandidate a, RouteCandidate b, Set<RouteCandidate> near) {
    return anyMethodOfBoth(
        a, b, method -> near.stream().noneMatch(m -> takes(m, a, method) || takes(m, b, method)));
  }

  private static boolean anyMethodOfBoth(
      RouteCandidate a, RouteCandidate b, Predicate<String> test) {
    return methodsOf(a.matcher.methods().isEmpty() ? b : a).stream()
        .filter(method -> a.matcher.acceptsMethod(method) && b.matcher.acceptsMethod(method))
        .anyMatch(test);
  }

  private static Set<String> methodsOf(RouteCandidate way) {
    Set<String> methods = way.matcher.methods();
    return methods.isEmpty() ? Set.of(OTHER_METHOD) : new TreeSet<>(methods);
  }

  private List<RouteCandidate> rivalsOnItsHost(RouteCandidate way) {
    String path = Latin1Text.fold(RouteOverlap.sample(way.path));
    return candidates(rank -> index.next(way.host, path, rank));
  }

  private static List<RouteCandidate> candidates(IntFunction<@Nullable RouteCandidate> after) {
    List<RouteCandidate> found = new ArrayList<>();
    RouteCandidate next = after.apply(RouteIndex.START);
    while (next != null && found.size() < MOST_RIVALS) {
      found.add(next);
      next = after.apply(next.rank);
    }
    return found;
  }
}
