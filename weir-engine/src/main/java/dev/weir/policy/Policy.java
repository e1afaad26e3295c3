package dev.weir.policy;

import dev.weir.policy.yaml.References;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole policy. Lists and maps keep the file's order.
 *
 * @param hash the SHA-256 of the text, in hex
 * @param references see {@link #shown}
 * @param upstreams the named ones, and one for each distinct URL that a route's {@code to} gives
 * @param responseHeaders the top level's, for answers to requests that meet no route
 * @param preflights what a browser's preflights meet in place of a route's limits
 */
public record Policy(
    String hash,
    References references,
    Serving serving,
    TrustedProxies trustedProxies,
    int maxKeys,
    Clients clients,
    List<Limit> limits,
    Map<String, Upstream> upstreams,
    Map<String, Group> groups,
    List<Route> routes,
    @Nullable Reply refusal,
    @Nullable Reply maintenance,
    Map<String, String> responseHeaders,
    Limit preflights,
    long maxCacheBytes,
    @Nullable Sharing store,
    @Nullable Abuse abuse) {

  /**
   * How to show one of the policy's values to a person: as written, with its {@code ${NAME}}, if it
   * came from the environment, and otherwise as it is.
   */
  public String shown(String value) {
    return references.shown(value);
  }

  /** Each limit of the top level, the groups and the routes, once. */
  public List<Limit> allLimits() {
    Set<String> names = new HashSet<>();
    return Stream.of(
            Stream.of(limits),
            groups.values().stream().map(Group::limits),
            routes.stream().map(Route::limits))
        .flatMap(level -> level.flatMap(List::stream))
        .filter(limit -> names.add(limit.fullName()))
        .toList();
  }
}
