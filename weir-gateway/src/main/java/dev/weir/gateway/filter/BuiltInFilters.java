package dev.weir.gateway.filter;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.bodykey.BodyKeyCondition;
import dev.weir.gateway.bodykey.BodyKeyExtractor;
import dev.weir.gateway.cache.ResponseCache;
import dev.weir.gateway.cache.RouteCaches;
import dev.weir.gateway.coding.ResponseCoding;
import dev.weir.gateway.fallback.queue.QueueRegistry;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.usage.ResponseCostSources;
import dev.weir.plugin.Filter;
import dev.weir.plugin.UpstreamRef;
import dev.weir.policy.CorsSettings;
import dev.weir.policy.Fallback;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestTransform;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses the built-in filters that each route of one policy needs. Routes that are alike share a
 * filter, since each object that is a route's own costs its requests a miss in the processor's
 * cache.
 */
public final class BuiltInFilters {
  /** A fallback, with the kind that {@code Weir-Fallback} and the metrics call it. */
  public record FallbackFilter(Filter filter, FallbackKind kind) {}

  private final Policy policy;
  private final ResponseCache cache;
  private final RouteCaches routeCaches;
  private final QueueRegistry queues;
  private final Map<String, Set<String>> identityHeaders;
  private final Map<RequestTransform, Filter> transforms = new HashMap<>();
  private final Map<FixedResponse, Filter> fixedResponses = new HashMap<>();
  private final Map<CorsSettings, Filter> cors = new HashMap<>();
  private final Map<Map<String, String>, Filter> responseHeaders = new HashMap<>();

  public BuiltInFilters(
      Policy policy, ResponseCache cache, RouteCaches routeCaches, QueueRegistry queues) {
    this.policy = policy;
    this.cache = cache;
    this.routeCaches = routeCaches;
    this.queues = queues;
    this.identityHeaders = IdentityHeaderFilter.byUpstream(policy);
  }

  /** Those that prepare the upstream's request, and see its response, before any plugin does. */
  public List<Filter> beforePlugins(CompiledRoute compiled) {
    Route route = compiled.route();
    List<Filter> filters = new ArrayList<>();
    Set<String> identifying = IdentityHeaderFilter.namesFor(route, identityHeaders);
    if (!identifying.isEmpty()) {
      filters.add(new IdentityHeaderFilter(identifying));
    }
    if (!route.transform().equals(RequestTransform.NONE)
        || route.fallbacks().stream().anyMatch(Fallback.To.class::isInstance)) {
      filters.add(
          transforms.computeIfAbsent(
              route.transform(),
              transform ->
                  new RequestTransformFilter(
                      RequestTransformFilter.RequestChanges.of(transform, null))));
    }
    if (!routeCaches.isEmpty() && !route.to().isEmpty()) {
      filters.add(new CacheWriteFilter(cache, routeCaches.fallbacks().get(route.name())));
    }
    ResponseCostSources usage = ResponseCostSources.of(compiled);
    if (usage != null) {
      filters.add(new UsageFilter(usage));
    }
    return filters;
  }

  /** Those that have the last word on a response, and read no body that a plugin would refuse. */
  public List<Filter> afterPlugins(CompiledRoute compiled) {
    Route route = compiled.route();
    List<Filter> filters = new ArrayList<>();
    if (!compiled.bodyPointers().isEmpty()) {
      filters.add(
          new BodyKeyFilter(
              new BodyKeyCondition(route.limits(), policy.trustedProxies()),
              new BodyKeyExtractor(compiled.bodyPointers()),
              route.maxBufferBytes()));
    }
    if (route.cors() != null) {
      filters.add(cors.computeIfAbsent(route.cors(), CorsFilter::new));
    }
    filters.addAll(responseHeaders(route.responseHeaders()));
    if (route.compress()) {
      filters.add(new CompressionFilter(ResponseCoding.available()));
    }
    return filters;
  }

  public List<Filter> responseHeaders(Map<String, String> headers) {
    return headers.isEmpty()
        ? List.of()
        : List.of(
            responseHeaders.computeIfAbsent(
                headers, all -> new ResponseHeadersFilter(HeaderChanges.ofResponse(all))));
  }

  public FallbackFilter fallback(Route route, Fallback fallback) {
    FallbackFilter step = forEveryFailure(route, fallback);
    HttpStatusSet on = route.fallbackStatuses().get(fallback);
    return on == null
        ? step
        : new FallbackFilter(new StatusFallbackFilter(on, step.filter), step.kind);
  }

  private FallbackFilter forEveryFailure(Route route, Fallback fallback) {
    if (fallback instanceof Fallback.To to) {
      return new FallbackFilter(
          new UpstreamFallbackFilter(
              new UpstreamRef(to.upstream(), ""),
              RequestTransformFilter.RequestChanges.of(route.transform(), to)),
          FallbackKind.UPSTREAM);
    }
    if (fallback instanceof Fallback.Queue queue) {
      return new FallbackFilter(
          new QueueFallbackFilter(queues.queue(queue, route)), FallbackKind.QUEUE);
    }
    if (fallback instanceof Fallback.Fixed respond) {
      return new FallbackFilter(
          fixedResponses.computeIfAbsent(respond.response(), RespondFallbackFilter::new),
          FallbackKind.RESPOND);
    }
    return new FallbackFilter(
        new CacheFallbackFilter(requireNonNull(routeCaches.fallbacks().get(route.name()))),
        FallbackKind.CACHE);
  }

  /** The request headers that Weir alone may supply on this route. */
  public Set<String> reservedHeaders(Route route) {
    return Stream.concat(
            route.allSetHeaders().flatMap(headers -> headers.keySet().stream()),
            IdentityHeaderFilter.namesFor(route, identityHeaders).stream())
        .collect(Collectors.toUnmodifiableSet());
  }
}
