package dev.weir.route;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link PathIndex} for each host that a route names, and one for the routes that name none. */
final class RouteIndex {
  /** Ranks before every match. */
  static final int START = -1;

  private final SubstringMap<PathIndex> exactHosts = new SubstringMap<>();

  /** By what follows the star, from the dot. */
  private final SubstringMap<PathIndex> wildcardHosts = new SubstringMap<>();

  private final PathIndex anyHost = new PathIndex();

  /** Whether a route that names no host can go before one that does. */
  private final boolean hasSchemes;

  RouteIndex(List<RouteCandidate> ranked) {
    hasSchemes = ranked.stream().anyMatch(match -> match.matcher.scheme() != null);
    for (RouteCandidate match : ranked) {
      if (match.host.isEmpty()) {
        anyHost.add(match);
      } else if (match.host.startsWith("*.")) {
        wildcardHosts.getOrAdd(match.host.substring(1), PathIndex::new).add(match);
      } else {
        exactHosts.getOrAdd(match.host, PathIndex::new).add(match);
      }
    }
  }

  boolean hasHosts() {
    return !exactHosts.isEmpty() || !wildcardHosts.isEmpty();
  }

  /** The first candidate for this normalised host and lower-case path that ranks after another. */
  @Nullable RouteCandidate next(String host, String path, int rank) {
    PathIndex exact = exactHosts.get(host, 0, host.length());
    RouteCandidate best = exact == null ? null : exact.next(path, rank, null);
    if (!wildcardHosts.isEmpty()) {
      for (int dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1)) {
        PathIndex wildcard = wildcardHosts.get(host, dot, host.length());
        best = wildcard == null ? best : wildcard.next(path, rank, best);
      }
    }
    return best != null && !hasSchemes ? best : anyHost.next(path, rank, best);
  }
}
