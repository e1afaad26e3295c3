package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.filter.BuiltInFilters;
import dev.weir.gateway.pipeline.ConfiguredFilter;
import dev.weir.gateway.pipeline.FilterChain;
import dev.weir.policy.Fallback;
import dev.weir.policy.PluginFilterSettings;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compiles the routes of one policy. Routes that are alike share their parts, since each object
 * that is a route's own costs its requests a miss in the processor's cache.
 */
final class RouteCompiler {
  private final Policy policy;
  private final GatewayLiveState parts;
  private final BuiltInFilters builtIn;
  private final Map<String, UpstreamTarget> upstreams = new HashMap<>();
  private final Map<List<Route.UpstreamShare>, UpstreamTarget[]> splits = new HashMap<>();
  private final Map<List<ConfiguredFilter>, FilterChain> chains = new HashMap<>();

  RouteCompiler(Policy policy, GatewayLiveState parts) {
    this.policy = policy;
    this.parts = parts;
    this.builtIn = new BuiltInFilters(policy, parts.cache(), parts.routeCaches(), parts.queues());
  }

  RouteConfig compile(CompiledRoute compiled) {
    Route route = compiled.route();
    List<ConfiguredFilter> filters = new ArrayList<>();
    builtIn
        .beforePlugins(compiled)
        .forEach(filter -> filters.add(ConfiguredFilter.builtIn(filter)));
    filters.addAll(plugins(route.filters()));
    builtIn.afterPlugins(compiled).forEach(filter -> filters.add(ConfiguredFilter.builtIn(filter)));
    for (Fallback fallback : route.fallbacks()) {
      BuiltInFilters.FallbackFilter step = builtIn.fallback(route, fallback);
      filters.add(ConfiguredFilter.builtIn(step.filter(), step.kind()));
    }
    route.upstreams().forEach(this::upstream);
    UpstreamTarget[] to =
        splits.computeIfAbsent(
            route.to(),
            shares ->
                shares.stream().map(s -> upstream(s.upstream())).toArray(UpstreamTarget[]::new));
    return new RouteConfig(
        route,
        builtIn.reservedHeaders(route),
        policy,
        to,
        chain(filters),
        parts.routeCaches().http().get(route.name()),
        parts.meters().route(route.name()));
  }

  RouteConfig compileUnrouted() {
    List<ConfiguredFilter> filters = new ArrayList<>(plugins(policy.filters()));
    builtIn
        .responseHeaders(policy.responseHeaders())
        .forEach(filter -> filters.add(ConfiguredFilter.builtIn(filter)));
    policy.filters().forEach(filter -> filter.upstreams().forEach(this::upstream));
    Optional.ofNullable(policy.access().forward())
        .ifPresent(auth -> upstream(auth.service().name()));
    return new RouteConfig(chain(filters), parts.meters().unrouted());
  }

  /** By name, each upstream that a route or a filter compiled so far refers to. */
  Map<String, UpstreamTarget> upstreams() {
    return Map.copyOf(upstreams);
  }

  private List<ConfiguredFilter> plugins(List<PluginFilterSettings> entries) {
    return entries.stream().map(entry -> requireNonNull(parts.plugins().get(entry))).toList();
  }

  private @Nullable FilterChain chain(List<ConfiguredFilter> filters) {
    return filters.isEmpty() ? null : chains.computeIfAbsent(filters, FilterChain::of);
  }

  private UpstreamTarget upstream(String name) {
    return upstreams.computeIfAbsent(
        name,
        first ->
            new UpstreamTarget(
                requireNonNull(parts.upstreams().get(name)), parts.meters().upstream(name)));
  }
}
