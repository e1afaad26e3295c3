package dev.weir.gateway.upstream.discovery;

import dev.weir.policy.Upstream;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The servers to use, given the lists that a registry has sent.
 *
 * <p>A registry that has restarted knows only the servers that have renewed their leases since. So
 * a list is suspect if it has under half as many servers as the last whole one, or has fewer and
 * follows an outage or another suspect list. The servers that it leaves out are retained for a
 * grace period, unless they fail while a listed one can take their place.
 */
final class DiscoveredServers {
  private List<Upstream.Server> servers = List.of();
  private int wholeSize;
  private int retained;
  private long retainedSince;
  private boolean afterOutage;

  List<Upstream.Server> servers() {
    return servers;
  }

  /** How many of the servers the registry no longer lists. */
  int retained() {
    return retained;
  }

  void onOutage() {
    afterOutage = true;
  }

  /** Starts from the list that an earlier process had. */
  void restore(List<Upstream.Server> saved) {
    servers = saved;
    wholeSize = saved.size();
  }

  /** A server whose weight is 0 is registered, but down. */
  void onList(
      List<Upstream.Server> listed, Predicate<Upstream.Url> isFailing, Duration grace, long now) {
    Map<Upstream.Url, Upstream.Server> next = new HashMap<>();
    // A server that has restarted may be listed twice, once as down.
    listed.forEach(
        server ->
            next.merge(
                server.url(),
                server,
                (one, other) -> one.weight() >= other.weight() ? one : other));
    int size = next.size();
    if (afterOutage || retained == 0) {
      retainedSince = now;
    }
    boolean suspect = 2 * size < wholeSize || (size < wholeSize && (afterOutage || retained > 0));
    if (suspect && now - retainedSince < grace.toNanos()) {
      boolean hasSubstitute = next.values().stream().anyMatch(server -> server.weight() > 0);
      for (Upstream.Server old : servers) {
        if (!hasSubstitute || !isFailing.test(old.url())) {
          next.putIfAbsent(old.url(), old);
        }
      }
    }
    afterOutage = false;
    retained = next.size() - size;
    if (retained == 0) {
      wholeSize = size;
    }
    servers =
        next.values().stream()
            .filter(server -> server.weight() > 0)
            .sorted(Comparator.comparing(Upstream.Server::written))
            .toList();
  }
}
