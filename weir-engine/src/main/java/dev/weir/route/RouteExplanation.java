package dev.weir.route;

import dev.weir.request.HostNormalizer;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Why a request met its route and not the nearest others. The sentences quote no path, host or
 * value of the policy's, since any of them may be a secret from the environment.
 *
 * @param winner null if no route matches
 * @param others at most five, the nearest first
 */
public record RouteExplanation(@Nullable RouteReason winner, List<RouteReason> others) {
  private static final int MOST_OTHERS = 5;

  /** A route's name, and a clause such as "it has the more specific path". */
  public record RouteReason(String route, String reason) {}

  /** How near a route came: it matched, it missed by a detail, or its path is another. */
  private record NearMiss(RouteCandidate match, int distance, String reason) {}

  static RouteExplanation of(
      List<RouteCandidate> ranked,
      @Nullable RouteCandidate winner,
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin,
      Predicate<RouteCandidate> loops) {
    List<NearMiss> misses = new ArrayList<>();
    for (RouteCandidate match : ranked) {
      if (winner == null || match.index() != winner.index()) {
        misses.add(miss(match, winner, request, target, origin, loops));
      }
    }
    misses.sort(Comparator.comparingInt(NearMiss::distance));
    Set<String> named = new HashSet<>();
    List<RouteReason> others =
        misses.stream()
            .filter(miss -> miss.distance < 2 || winner == null)
            .filter(miss -> named.add(miss.match.route.name()))
            .limit(MOST_OTHERS)
            .map(miss -> new RouteReason(miss.match.route.name(), miss.reason))
            .toList();
    if (winner == null) {
      return new RouteExplanation(null, others);
    }
    String reason =
        misses.isEmpty() || misses.get(0).distance > 0
            ? "no other route matches"
            : "it " + advantage(winner, misses.get(0).match);
    return new RouteExplanation(new RouteReason(winner.route.name(), reason), others);
  }

  private static NearMiss miss(
      RouteCandidate match,
      @Nullable RouteCandidate winner,
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin,
      Predicate<RouteCandidate> loops) {
    RequestTarget unsplit = target.unsplit();
    if (!match.path.matches(target) && (unsplit == null || !match.path.matches(unsplit))) {
      int unshared = target.path().length() - sharedLength(match.path, target);
      String what = match.path.regex() == null ? "path" : "regex";
      return new NearMiss(match, 2 + unshared, "its " + what + " does not match");
    }
    String failure = failure(match, request, target, origin);
    if (failure == null && loops.test(match)) {
      failure = "it would redirect the request to its own URL";
    }
    if (failure != null || winner == null) {
      return new NearMiss(match, 1, String.valueOf(failure));
    }
    return new NearMiss(
        match, 0, "it matches too, but " + winner.route.name() + " " + advantage(winner, match));
  }

  private static @Nullable String failure(
      RouteCandidate match,
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin) {
    ConditionMatcher matcher = match.matcher;
    if (!match.host.isEmpty()
        && !ConditionMatcher.hostCovers(match.host, HostNormalizer.normalize(request.host()))) {
      return "it is for another host";
    }
    if (!matcher.acceptsScheme(origin)) {
      return "it is for " + matcher.scheme() + " only";
    }
    if (!matcher.acceptsMethod(request.method())) {
      return "it is for " + String.join(", ", new TreeSet<>(matcher.methods())) + " only";
    }
    if (!matcher.acceptsOrigin(origin)) {
      return origin.isProxy()
          ? origin.address() + " is a trusted proxy, which never satisfies its ips"
          : origin.address() + " is not among its ips";
    }
    HeaderOrQueryCondition field = matcher.failingField(request, target, false);
    return field == null ? null : field + " does not satisfy its condition";
  }

  private static String advantage(RouteCandidate winner, RouteCandidate loser) {
    return winner.rank < loser.rank
        ? RoutePrecedence.deciding(winner, loser).reason
        : "has stricter limits, and the request can be read in two ways";
  }

  private static int sharedLength(CompiledPathCondition rule, RequestTarget target) {
    String start = Latin1Text.fold(RouteOverlap.fixedStart(rule));
    int length = 0;
    while (length < Math.min(start.length(), target.path().length())
        && start.charAt(length) == target.path().charAt(length)) {
      length++;
    }
    return length;
  }
}
