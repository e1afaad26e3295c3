package dev.weir.gateway.cache;

import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.memory.HeapBudget;
import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.StorePolicy;
import dev.weir.reload.ReloadTransaction;
import dev.weir.share.SharedByteStore;
import dev.weir.time.Clock;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored responses of every route with a {@code cache} or its fallback. It outlives reloads.
 */
public final class ResponseCache implements AutoCloseable {
  private final Clock clock;
  private volatile Map<String, ActiveRouteCache> routes = Map.of();

  /** Null while no route has a cache, so that such a policy pays nothing, not even at start-up. */
  private volatile @Nullable CacheStore localStore;

  /** Null unless a route has {@code scope: fleet} and the policy a store. */
  private volatile @Nullable SharedCacheStore fleet;

  private final RequestCollapser collapser = new RequestCollapser();
  private final RequestHeaderClassifier classifier = new RequestHeaderClassifier();
  private long scopes;

  public ResponseCache(Clock clock) {
    this.clock = clock;
  }

  /**
   * The cache of each route that has one, by name. A route keeps its entries unless its change
   * would make them wrong.
   */
  public synchronized RouteCaches prepare(Policy policy, ReloadTransaction reload) {
    List<Route> cached =
        policy.routes().stream()
            .filter(route -> route.cache() != null || fallbackOf(route) != null)
            .toList();
    if (cached.isEmpty()) {
      reload.onCommit(() -> adopt(Map.of(), null, null));
      return RouteCaches.NONE;
    }
    CacheStore kept = Objects.requireNonNullElseGet(localStore, () -> new CacheStore(clock));
    reload.onCommit(() -> kept.resize(HeapBudget.cap(policy.maxCacheBytes(), 2)));
    SharedCacheStore joined = joinFleet(policy, cached, kept, reload);
    Map<String, ActiveRouteCache> next = new HashMap<>();
    cached.forEach(route -> next.put(route.name(), carryOver(policy, route, kept, joined)));
    reload.onCommit(() -> adopt(next, kept, joined));
    RouteCaches caches = new RouteCaches(new HashMap<>(), new HashMap<>());
    next.forEach(
        (name, live) -> {
          if (live.http != null) {
            caches.http().put(name, live.http);
          }
          if (live.fallback != null) {
            caches.fallbacks().put(name, live.fallback);
          }
        });
    return caches;
  }

  private static Fallback.@Nullable Cache fallbackOf(Route route) {
    for (Fallback fallback : route.fallbacks()) {
      if (fallback instanceof Fallback.Cache settings) {
        return settings;
      }
    }
    return null;
  }

  private synchronized void adopt(
      Map<String, ActiveRouteCache> next,
      @Nullable CacheStore kept,
      @Nullable SharedCacheStore joined) {
    SharedCacheStore old = fleet;
    routes = next;
    localStore = kept;
    fleet = joined;
    if (old != null && !old.equals(joined)) {
      old.close();
    }
  }

  /** Tells the store what it has yet to be notified, and lets go of it. */
  @Override
  public synchronized void close() {
    SharedCacheStore old = fleet;
    fleet = null;
    if (old != null) {
      old.close();
    }
  }

  private @Nullable SharedCacheStore joinFleet(
      Policy policy, List<Route> cached, CacheStore kept, ReloadTransaction reload) {
    Duration longestAge =
        cached.stream()
            .flatMap(route -> Stream.ofNullable(fallbackOf(route)))
            .filter(Fallback.Cache::fleet)
            .map(Fallback.Cache::maxAge)
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    StorePolicy wanted = longestAge.isZero() ? null : policy.store();
    if (wanted == null) {
      return null;
    }
    SharedCacheStore old = fleet;
    SharedCacheStore joined =
        old != null && old.isFor(wanted) ? old : new SharedCacheStore(wanted, kept, clock);
    if (!joined.equals(old)) {
      reload.onRollback(joined::close);
    }
    reload.onCommit(() -> joined.writer.keepDropsFor(longestAge));
    return joined;
  }

  private ActiveRouteCache carryOver(
      Policy policy, Route route, CacheStore kept, @Nullable SharedCacheStore joined) {
    Fallback.Cache settings = fallbackOf(route);
    CacheNamespace source = CacheNamespace.of(policy, route, settings != null && settings.shared());
    CachePrivacyRules privacy = new CachePrivacyRules(policy, route);
    ActiveRouteCache old = routes.get(route.name());
    long scope = old != null && source.continues(old.source) ? old.scope : ++scopes;
    CacheCounters tally = old != null ? old.tally : new CacheCounters(route.name());
    SharedRouteFallbackCache shared =
        joined == null || settings == null || !settings.fleet()
            ? null
            : new SharedRouteFallbackCache(joined, kept, scope, route.name(), source);
    RouteFallbackCache fallback =
        settings == null
            ? null
            : new RouteFallbackCache(
                kept, clock, scope, route.name(), privacy, settings, tally, shared);
    HttpCache http =
        route.cache() == null
            ? null
            : new HttpCache(
                new HttpCache.SharedParts(kept, collapser, classifier, clock),
                scope,
                route,
                privacy,
                tally,
                fallback);
    return new ActiveRouteCache(source, scope, tally, http, fallback, shared != null);
  }

  /** Takes note of the final response to an unsafe request, before its client gets it. */
  public void onWrite(RequestHead request, ResponseHead response) {
    CacheStore present = localStore;
    if (present == null || response.status().code() >= 400) {
      return;
    }
    drop(present, CacheInvalidationKeys.of(request));
    dropReferred(present, request, response.headers().get(HttpHeaderNames.LOCATION));
    dropReferred(present, request, response.headers().get(HttpHeaderNames.CONTENT_LOCATION));
  }

  private void dropReferred(
      CacheStore localStore, RequestHead request, @Nullable String reference) {
    CacheKey url = reference == null ? null : CacheInvalidationKeys.referredTo(request, reference);
    if (url != null) {
      drop(localStore, url);
    }
  }

  private void drop(CacheStore localStore, CacheKey url) {
    SharedCacheStore joined = fleet;
    if (joined != null) {
      joined.writer.written(joined.nameOf(url), clock.nanos());
    }
    localStore.dropAll(url);
  }

  /**
   * Drops the selected entries of this gateway, and its fleet's copies of them. It visits every
   * entry, so no event loop may call it.
   *
   * @return how many there were
   */
  public long purge(CachePurge purge) {
    CacheStore present = localStore;
    SharedCacheStore joined = fleet;
    if (joined != null && purge.isEverything()) {
      joined.writer.written(SharedByteStore.ALL, clock.nanos());
    }
    LongAdder purged = new LongAdder();
    if (present != null) {
      present.purge(
          purge::selects,
          (url, label) -> {
            purged.increment();
            ActiveRouteCache live = routes.get(label.route());
            if (joined != null && live != null && live.inFleet && !purge.isEverything()) {
              joined.writer.written(joined.nameOf(url), clock.nanos());
            }
          });
    }
    return purged.sum();
  }

  /** The memory that entries take. */
  public long bytes() {
    CacheStore present = localStore;
    return present == null ? 0 : present.bytes();
  }

  public List<MetricSnapshot> snapshots() {
    CacheStore present = localStore;
    if (present == null) {
      return List.of();
    }
    GaugeSnapshot.Builder bytes =
        GaugeSnapshot.builder()
            .name("weir_cache_bytes")
            .help("Memory that stored responses and those being stored take.")
            .dataPoint(new GaugeDataPointSnapshot((double) present.bytes(), Labels.EMPTY, null));
    CounterSnapshot.Builder responses =
        CounterSnapshot.builder()
            .name("weir_cache_answers")
            .help("Upstreams' responses, by whether they were stored or why not.");
    CounterSnapshot.Builder lookups =
        CounterSnapshot.builder()
            .name("weir_cache_lookups")
            .help("Requests that fell back on the cache, by whether it had a response.");
    CounterSnapshot.Builder requests =
        CounterSnapshot.builder()
            .name("weir_cache_requests")
            .help("Requests on routes with a cache, by how it dealt with them.");
    CounterSnapshot.Builder stores =
        CounterSnapshot.builder()
            .name("weir_cache_stores")
            .help("Responses on routes with a cache, by whether they were stored or why not.");
    for (ActiveRouteCache live : routes.values()) {
      if (live.fallback != null) {
        live.tally.addFallbackTo(responses, lookups);
      }
      if (live.http != null) {
        live.tally.addHttpCacheTo(requests, stores);
      }
    }
    return List.of(
        bytes.build(), responses.build(), lookups.build(), requests.build(), stores.build());
  }

  private record ActiveRouteCache(
      CacheNamespace source,
      long scope,
      CacheCounters tally,
      @Nullable HttpCache http,
      @Nullable RouteFallbackCache fallback,
      boolean inFleet) {}
}
