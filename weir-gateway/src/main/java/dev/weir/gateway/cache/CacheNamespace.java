package dev.weir.gateway.cache;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.policy.Policy;
import dev.weir.policy.RequestTransform;
import dev.weir.policy.Route;
import dev.weir.policy.Upstream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All in a policy that decides what a route's upstream is asked, and whom its responses serve.
 *
 * @param paths with {@code regex}, what fills the parameters of a rewrite
 * @param servers of each upstream that gets a share of the clients
 */
record CacheNamespace(
    List<String> paths,
    @Nullable String regex,
    RequestTransform shaping,
    boolean shared,
    Map<String, List<Upstream.Url>> servers) {

  static CacheNamespace of(Policy policy, Route route, boolean shared) {
    Map<String, List<Upstream.Url>> servers = new HashMap<>();
    for (Route.UpstreamShare share : route.to()) {
      if (share.weight() > 0) {
        Upstream upstream = requireNonNull(policy.upstreams().get(share.upstream()));
        servers.put(share.upstream(), origins(upstream));
      }
    }
    return new CacheNamespace(
        route.conditions().paths(), route.conditions().regex(), route.transform(), shared, servers);
  }

  /** Whether the responses from an older source are still right. Servers may come and go. */
  boolean continues(CacheNamespace older) {
    return identity().equals(older.identity()) && continues(lineage(), older.lineage());
  }

  /** Whether each upstream of an older {@link #lineage} still has one of its servers. */
  static boolean continues(String lineage, String older) {
    Set<String> present = new HashSet<>(List.of(lineage.split("\\s", -1)));
    return older.lines().allMatch(line -> Stream.of(line.split(" ")).anyMatch(present::contains));
  }

  /** All but the servers, in a spelling that every node and version shares. */
  String identity() {
    return Stream.of(
            paths,
            regex,
            shaping.rewrite(),
            shaping.stripPrefix(),
            new TreeMap<>(shaping.setHeaders()),
            shaping.preserveHost(),
            shared)
        .map(String::valueOf)
        .collect(joining("\n"));
  }

  /** A line for each upstream, with a short hash for each of its servers. */
  String lineage() {
    return servers.entrySet().stream()
        .map(each -> each.getValue().stream().map(url -> mark(each.getKey(), url)))
        .map(marks -> marks.collect(joining(" ")))
        .collect(joining("\n"));
  }

  /** A discovered service stands for all of its servers, under a name that no host has. */
  private static List<Upstream.Url> origins(Upstream upstream) {
    return upstream.discovery() == null
        ? upstream.servers().stream().map(Upstream.Server::url).toList()
        : upstream.discovery().identities().stream()
            .map(id -> new Upstream.Url(false, id, 0))
            .toList();
  }

  private static String mark(String upstream, Upstream.Url url) {
    String server = upstream + '\n' + url.secure() + '\n' + url.host() + '\n' + url.port();
    return CacheKey.of(server).name().substring(0, 8);
  }
}
