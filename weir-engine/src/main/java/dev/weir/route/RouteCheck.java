package dev.weir.route;

import dev.weir.policy.Limit;
import dev.weir.policy.Route;
import dev.weir.request.Target;
import dev.weir.request.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds routes that can never win, and limits that a caller can walk around.
 *
 * <p>A route is compared only with those that the router's own index offers for a sample of its
 * paths, and with a bounded number of them, so the work grows with the routes and not with their
 * pairs. An error is always proved; a fault may be missed.
 */
public final class RouteCheck {
  private static final int MOST_RIVALS = 32;

  /** Stands for every method that no route names. */
  private static final String OTHER_METHOD = "";

  /** A fault in the named route. The text quotes only names, never a value that may be a secret. */
  public record Finding(String route, boolean isError, String cause, String suggestion) {}

  private final List<Match> ranked;
  private final RouteIndex index;
  private final PathIndex everyHost = new PathIndex();
  private final Map<Integer, Finding> findings = new TreeMap<>();

  private RouteCheck(List<Route> routes) {
    ranked = Match.ranked(routes);
    index = new RouteIndex(ranked);
    ranked.forEach(everyHost::add);
  }

  /** At most one finding for each route, in the routes' order. */
  public static List<Finding> check(List<Route> routes) {
    RouteCheck check = new RouteCheck(routes);
    Map<Integer, List<Match>> ways = new LinkedHashMap<>();
    check.ranked.forEach(m -> ways.computeIfAbsent(m.index(), i -> new ArrayList<>()).add(m));
    ways.values().forEach(check::findDeadRoute);
    if (check.ranked.stream().anyMatch(m -> !m.host.isEmpty() || m.matcher.testsFields())) {
      check.ranked.forEach(check::findDetours);
    }
    check.findRewrittenDetours();
    return List.copyOf(check.findings.values());
  }

  private void findDeadRoute(List<Match> ways) {
    Match first = ways.get(0);
    String name = first.route.name();
    if (first.path.regex() != null) {
      String start = RegexPrefix.of(first.path.regex().pattern()).text();
      if (!start.isEmpty() && (!start.startsWith("/") || start.contains("//"))) {
        findings.put(
            first.index(),
            new Finding(
                name,
                true,
                "route '" + name + "' can never win: its regex matches no path",
                "a regex must match the whole path, which starts with '/' and has no '//'"));
        return;
      }
    }
    Map<String, Precedence> winners = new LinkedHashMap<>();
    for (Match way : ways) {
      List<Match> rivals = rivalsOnItsHost(way);
      for (String method : methodsOf(way)) {
        Match winner = covering(way, method, rivals);
        if (winner == null) {
          return;
        }
        if (winner.index() != way.index()) {
          winners.putIfAbsent(winner.route.name(), Precedence.deciding(winner, way));
        }
      }
    }
    List<String> causes = new ArrayList<>();
    winners.forEach((winner, rule) -> causes.add("'" + winner + "', which " + rule.reason));
    findings.put(
        first.index(),
        new Finding(
            name,
            true,
            "route '"
                + name
                + "' can never win: all of its requests go to "
                + String.join(", or to ", causes),
            "remove it, or tell the routes apart by path, host, methods or another condition"));
  }

  private static @Nullable Match covering(Match way, String method, List<Match> rivals) {
    for (Match rival : rivals) {
      if (takes(rival, way, method) && Overlap.coversPaths(rival.path, way.path)) {
        return rival;
      }
    }
    return null;
  }

  /** Whether, on a path that both accept, the rival gets every request with this method. */
  private static boolean takes(Match rival, Match way, String method) {
    return rival.rank < way.rank
        && rival.matcher.acceptsMethod(method)
        && Overlap.coversChoices(rival, way)
        && Overlap.coversIps(rival, way);
  }

  /** Compares a route with each other one that can win on its sample path, both ways round. */
  private void findDetours(Match way) {
    String path = Text.fold(Overlap.sample(way.path));
    SortedSet<Match> near = new TreeSet<>(Comparator.comparingInt(match -> match.rank));
    near.addAll(rivalsOnItsHost(way));
    near.addAll(candidates(rank -> everyHost.next(path, rank, null)));
    Map<PathRule, Boolean> meets = new HashMap<>();
    near.removeIf(m -> !meets.computeIfAbsent(m.path, rule -> Overlap.meets(rule, way.path)));
    for (Match other : near) {
      if (Reach.shareAnUpstream(way.route, other.route)
          && Reach.changePathsAlike(way.route, other.route)) {
        warnOfDetour(way, other, near);
        warnOfDetour(other, way, near);
      }
    }
  }

  private void warnOfDetour(Match limited, Match lax, Set<Match> near) {
    boolean limitedFirst = limited.rank < lax.rank;
    if (findings.containsKey(limited.index())
        || !Overlap.coversIps(lax, limited)
        || Overlap.coversChoices(limitedFirst ? limited : lax, limitedFirst ? lax : limited)) {
      return;
    }
    Limit limit = Strictness.escaped(limited.route, lax.route);
    if (limit == null || !bothCanWin(limited, lax, near)) {
      return;
    }
    boolean byHost = !limited.host.equals(lax.host);
    warn(limited, lax, limit, "its choice of " + (byHost ? "Host" : "headers or query"));
  }

  /** Follows a sample of each limited route's paths to its upstream, and back through others. */
  private void findRewrittenDetours() {
    List<Reach> all = ranked.stream().map(Reach::of).toList();
    Map<String, List<Reach>> rewriters = new HashMap<>();
    for (Reach to : all.stream().filter(to -> to.rewrite() != null).toList()) {
      for (String upstream : Reach.upstreams(to.way().route)) {
        rewriters.computeIfAbsent(upstream, name -> new ArrayList<>()).add(to);
      }
    }
    for (Reach limited : rewriters.isEmpty() ? List.<Reach>of() : all) {
      Route route = limited.way().route;
      Target given = route.limits().isEmpty() ? null : limited.sample();
      if (given != null) {
        Stream<Reach> direct =
            candidates(rank -> everyHost.next(given.path(), rank, null)).stream()
                .map(way -> all.get(way.rank))
                .filter(to -> limited.rewrite() != null && to.rewrite() == null);
        Stream<Reach> rewritten =
            Reach.upstreams(route).stream()
                .flatMap(
                    name -> rewriters.getOrDefault(name, List.of()).stream().limit(MOST_RIVALS));
        Stream.concat(direct, rewritten).forEach(lax -> warnOfRewrite(limited.way(), lax, given));
      }
    }
  }

  private void warnOfRewrite(Match limited, Reach other, Target given) {
    Match lax = other.way();
    Limit limit = Strictness.escaped(limited.route, lax.route);
    if (limit == null
        || findings.containsKey(limited.index())
        || !Reach.shareAnUpstream(limited.route, lax.route)
        || !Overlap.coversIps(lax, limited)) {
      return;
    }
    Target asked = other.askedFor(given);
    if (asked != null) {
      Set<Match> near = new HashSet<>(candidates(rank -> index.next(lax.host, asked.path(), rank)));
      near.removeIf(rival -> !rival.path.matches(asked));
      if (anyMethodOfBoth(
          limited, lax, method -> near.stream().noneMatch(m -> takes(m, lax, method)))) {
        warn(limited, lax, limit, "way of a 'rewrite' or 'strip_prefix'");
      }
    }
  }

  private void warn(Match limited, Match lax, Limit limit, String means) {
    findings.put(
        limited.index(),
        new Finding(
            limited.route.name(),
            false,
            "by %s, a caller can reach the same upstream and path as route '%s'"
                    .formatted(means, limited.route.name())
                + " through route '%s', without the limit '%s'"
                    .formatted(lax.route.name(), limit.fullName()),
            "put the limit in a group that both routes share, or at the top level with 'when'"));
  }

  private static boolean bothCanWin(Match a, Match b, Set<Match> near) {
    return anyMethodOfBoth(
        a, b, method -> near.stream().noneMatch(m -> takes(m, a, method) || takes(m, b, method)));
  }

  private static boolean anyMethodOfBoth(Match a, Match b, Predicate<String> test) {
    return methodsOf(a.matcher.methods().isEmpty() ? b : a).stream()
        .filter(method -> a.matcher.acceptsMethod(method) && b.matcher.acceptsMethod(method))
        .anyMatch(test);
  }

  private static Set<String> methodsOf(Match way) {
    Set<String> methods = way.matcher.methods();
    return methods.isEmpty() ? Set.of(OTHER_METHOD) : new TreeSet<>(methods);
  }

  private List<Match> rivalsOnItsHost(Match way) {
    String path = Text.fold(Overlap.sample(way.path));
    return candidates(rank -> index.next(way.host, path, rank));
  }

  private static List<Match> candidates(IntFunction<@Nullable Match> after) {
    List<Match> found = new ArrayList<>();
    Match next = after.apply(RouteIndex.START);
    while (next != null && found.size() < MOST_RIVALS) {
      found.add(next);
      next = after.apply(next.rank);
    }
    return found;
  }
}
