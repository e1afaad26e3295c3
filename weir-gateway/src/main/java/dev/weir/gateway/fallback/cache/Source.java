package dev.weir.gateway.fallback.cache;

import static java.util.Objects.requireNonNull;

import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.Shaping;
import dev.weir.policy.Upstream;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All in a policy that decides what a route's upstream is asked, and whom its answers serve.
 *
 * @param paths with {@code regex}, what fills the parameters of a rewrite
 * @param servers of each upstream that gets a share of the callers
 */
record Source(
    List<String> paths,
    @Nullable String regex,
    Shaping shaping,
    boolean shared,
    Map<String, List<Upstream.Url>> servers) {

  static Source of(Policy policy, Route route, Fallback.Cache settings) {
    Map<String, List<Upstream.Url>> servers = new HashMap<>();
    for (Route.Share share : route.to()) {
      if (share.weight() > 0) {
        Upstream upstream = requireNonNull(policy.upstreams().get(share.upstream()));
        servers.put(
            share.upstream(), upstream.servers().stream().map(Upstream.Server::url).toList());
      }
    }
    return new Source(
        route.conditions().paths(),
        route.conditions().regex(),
        route.shaping(),
        settings.shared(),
        servers);
  }

  /** Whether the answers from an older source are still right. Servers may come and go. */
  boolean continues(Source older) {
    return equals(new Source(older.paths, older.regex, older.shaping, older.shared, servers))
        && older.servers.keySet().stream()
            .allMatch(name -> !Collections.disjoint(urls(name), older.urls(name)));
  }

  private List<Upstream.Url> urls(String upstream) {
    return servers.getOrDefault(upstream, List.of());
  }
}
