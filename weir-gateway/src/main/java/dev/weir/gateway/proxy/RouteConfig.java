package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.cache.HttpCache;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.gateway.pipeline.FilterChain;
import dev.weir.gateway.response.CompiledResponse;
import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.Upstream;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the gateway needs of a route, looked up and compiled once by a {@link RouteCompiler}. */
final class RouteConfig {
  /** For the top level's filters, which see the requests that have no route too. */
  private static final long UNROUTED_BUFFER_BYTES = 64 * 1024;

  /** Empty for requests that have no route. */
  final String name;

  /** One for each share of the route's {@code to}. */
  final UpstreamTarget[] to;

  /** Null for a route that has none. */
  final @Nullable FilterChain filters;

  final @Nullable CompiledResponse respond;

  /** The headers that Weir alone supplies, which a client may not send as trailers either. */
  final Set<String> reservedHeaders;

  /** Null for a route that has none. */
  final @Nullable HttpCache cache;

  /**
   * Whether it has a cache of either kind, and a plugin that may authenticate or personalise a
   * request.
   */
  final boolean pluginsShapeStoredResponses;

  final RouteMeter meter;
  final long maxBodyBytes;
  final long maxBufferBytes;
  final boolean idempotent;
  final boolean mapRedirects;
  final boolean answersPreflights;

  /** Whether a server may turn any request down unseen, so that even a write can be sent again. */
  final boolean usesHttp2;

  RouteConfig(
      Route route,
      Set<String> reservedHeaders,
      Policy policy,
      UpstreamTarget[] to,
      @Nullable FilterChain filters,
      @Nullable HttpCache cache,
      RouteMeter meter) {
    this.to = to;
    this.cache = cache;
    pluginsShapeStoredResponses =
        (cache != null || route.fallbacks().stream().anyMatch(Fallback.Cache.class::isInstance))
            && filters != null
            && Stream.of(filters.onRequest(), filters.onUpstreamRequest())
                .flatMap(Stream::of)
                .anyMatch(filter -> filter.guard() != null);
    this.filters = filters;
    this.meter = meter;
    name = route.name();

    this.reservedHeaders = reservedHeaders;
    respond = route.respond() == null ? null : CompiledResponse.fixed(route.respond());

    maxBodyBytes = route.maxBodyBytes();
    maxBufferBytes = route.maxBufferBytes();
    idempotent = route.idempotent();
    mapRedirects = route.transform().mapRedirects();
    answersPreflights = route.cors() != null;
    usesHttp2 =
        route.to().stream()
            .map(share -> requireNonNull(policy.upstreams().get(share.upstream())))
            .anyMatch(upstream -> upstream.protocol() == Upstream.HttpVersionChoice.HTTP2);
  }

  /** What serves a request that has no route. */
  RouteConfig(@Nullable FilterChain filters, RouteMeter meter) {
    this.filters = filters;
    this.meter = meter;
    name = "";
    cache = null;
    pluginsShapeStoredResponses = false;

    reservedHeaders = Set.of();
    to = new UpstreamTarget[0];
    respond = null;

    maxBodyBytes = Long.MAX_VALUE;
    maxBufferBytes = UNROUTED_BUFFER_BYTES;
    idempotent = false;
    mapRedirects = false;
    answersPreflights = false;
    usesHttp2 = false;
  }
}
