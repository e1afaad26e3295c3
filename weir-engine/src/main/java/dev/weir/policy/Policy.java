package dev.weir.policy;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole policy. Lists and maps keep the file's order.
 *
 * @param hash the SHA-256 of the text, in hex
 * @param references see {@link #shown}
 * @param upstreams the named ones, and one for each distinct URL that a route's {@code to} gives
 * @param responseHeaders the top level's, for responses to requests that meet no route
 * @param access the top level's, for requests that meet no route
 * @param filters the top level's, for requests that meet no route
 * @param preflights what a browser's preflights meet in place of a route's limits
 */
public record Policy(
    String hash,
    EnvReferences references,
    ServerSettings server,
    TrustedProxies trustedProxies,
    int maxKeys,
    ClientSettings clients,
    List<Limit> limits,
    Map<String, Upstream> upstreams,
    Map<String, RouteGroup> groups,
    List<Route> routes,
    @Nullable FixedResponse refusal,
    @Nullable FixedResponse maintenance,
    Map<String, String> responseHeaders,
    Limit preflights,
    long maxCacheBytes,
    @Nullable StorePolicy store,
    @Nullable AbuseSettings abuse,
    AccessPolicy access,
    List<PluginFilterSettings> filters) {

  /**
   * How to show one of the policy's values to a person: as written, with its {@code ${NAME}}, if it
   * came from the environment, and otherwise as it is.
   */
  public String shown(String value) {
    return references.shown(value);
  }

  /** The top level's, and each route's. */
  public List<AccessPolicy> accessPolicies() {
    return Stream.concat(Stream.of(access), routes.stream().map(Route::access)).toList();
  }

  /** Every limit that has counters: {@link #allLimits}, then {@code preflights}. */
  public List<Limit> countedLimits() {
    return Stream.concat(allLimits().stream(), Stream.of(preflights)).toList();
  }

  /** Each limit of the top level, the groups and the routes, once. */
  public List<Limit> allLimits() {
    Set<String> names = new HashSet<>();
    return Stream.of(
            Stream.of(limits),
            groups.values().stream().map(RouteGroup::limits),
            routes.stream().map(Route::limits))
        .flatMap(level -> level.flatMap(List::stream))
        .filter(limit -> names.add(limit.fullName()))
        .toList();
  }

  /** A copy in which each of {@link #countedLimits} has been changed, wherever it occurs. */
  public Policy withEachLimit(UnaryOperator<Limit> change) {
    Map<String, RouteGroup> otherGroups = new LinkedHashMap<>();
    groups.forEach(
        (name, group) ->
            otherGroups.put(name, new RouteGroup(name, changed(group.limits(), change))));
    List<Route> otherRoutes =
        changed(routes, route -> route.withLimits(changed(route.limits(), change)));
    return copy(
        changed(limits, change),
        otherGroups,
        otherRoutes,
        maintenance,
        change.apply(preflights),
        abuse);
  }

  public Policy withEachRoute(UnaryOperator<Route> change) {
    return copy(limits, groups, changed(routes, change), maintenance, preflights, abuse);
  }

  /** A copy with another {@code maintenance} at the top level. Its routes keep theirs. */
  public Policy withMaintenance(@Nullable FixedResponse other) {
    return copy(limits, groups, routes, other, preflights, abuse);
  }

  /** The policy as it would be without the {@code abuse} setting and its limit. */
  public Policy withoutAbuse() {
    if (abuse == null) {
      return this;
    }
    UnaryOperator<List<Limit>> others =
        all -> all.stream().filter(limit -> !AbuseSettings.owns(limit)).toList();
    List<Route> otherRoutes =
        changed(routes, route -> route.withLimits(others.apply(route.limits())));
    return copy(others.apply(limits), groups, otherRoutes, maintenance, preflights, null);
  }

  private static <T> List<T> changed(List<T> items, UnaryOperator<T> change) {
    return items.stream().map(change).toList();
  }

  private Policy copy(
      List<Limit> limits,
      Map<String, RouteGroup> groups,
      List<Route> routes,
      @Nullable FixedResponse maintenance,
      Limit preflights,
      @Nullable AbuseSettings abuse) {
    return new Policy(
        hash,
        references,
        server,
        trustedProxies,
        maxKeys,
        clients,
        limits,
        upstreams,
        groups,
        routes,
        refusal,
        maintenance,
        responseHeaders,
        preflights,
        maxCacheBytes,
        store,
        abuse,
        access,
        filters);
  }
}
