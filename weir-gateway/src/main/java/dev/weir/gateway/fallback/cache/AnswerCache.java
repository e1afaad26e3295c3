package dev.weir.gateway.fallback.cache;

import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.Sharing;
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
import org.jspecify.annotations.Nullable;

/** The stored answers of every route with a {@code cache} fallback. It outlives reloads. */
public final class AnswerCache implements AutoCloseable {
  private final Clock clock;
  private volatile Map<String, Live> routes = Map.of();

  /** Null while no route has a cache, so that such a policy pays nothing, not even at start-up. */
  private volatile @Nullable Shelf shelf;

  /** Null unless a route has {@code scope: fleet} and the policy a store. */
  private volatile @Nullable FleetShelf fleet;

  private long scopes;

  public AnswerCache(Clock clock) {
    this.clock = clock;
  }

  /** Takes on a policy. A route keeps its entries unless its change would make them wrong. */
  public synchronized void apply(Policy policy) {
    joinFleet(policy);
    Map<String, Live> next = new HashMap<>();
    for (Route route : policy.routes()) {
      for (Fallback fallback : route.fallbacks()) {
        if (fallback instanceof Fallback.Cache settings) {
          next.put(route.name(), carryOver(policy, route, settings));
        }
      }
    }
    routes = next;
    if (next.isEmpty()) {
      shelf = null;
    }
  }

  /** Tells the store what it has yet to hear, and lets go of it. */
  @Override
  public synchronized void close() {
    FleetShelf old = fleet;
    fleet = null;
    if (old != null) {
      old.close();
    }
  }

  private void joinFleet(Policy policy) {
    Duration longestAge =
        policy.routes().stream()
            .flatMap(route -> route.fallbacks().stream())
            .map(each -> each instanceof Fallback.Cache c && c.fleet() ? c.maxAge() : Duration.ZERO)
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    Sharing wanted = longestAge.isZero() ? null : policy.store();
    FleetShelf joined = fleet;
    if (wanted == null) {
      close();
      return;
    }
    if (joined == null || !joined.isFor(wanted)) {
      FleetShelf old = joined;
      joined = new FleetShelf(wanted, shelf(policy), clock);
      fleet = joined;
      if (old != null) {
        old.close();
      }
    }
    joined.outbox.keepDropsFor(longestAge);
  }

  private Shelf shelf(Policy policy) {
    Shelf present = shelf;
    Shelf kept = present == null ? new Shelf(clock) : present;
    kept.resize(policy.maxCacheBytes());
    shelf = kept;
    return kept;
  }

  private Live carryOver(Policy policy, Route route, Fallback.Cache settings) {
    Shelf kept = shelf(policy);
    Source source = Source.of(policy, route, settings);
    Live old = routes.get(route.name());
    long scope = old != null && source.continues(old.source) ? old.scope : ++scopes;
    Tally tally = old != null ? old.tally : new Tally(route.name());
    FleetShelf joined = settings.fleet() ? fleet : null;
    FleetRoute shared =
        joined == null ? null : new FleetRoute(joined, kept, scope, route.name(), source);
    return new Live(
        source, scope, tally, new RouteCache(kept, clock, scope, settings, tally, shared));
  }

  /** Null if the route has no cache under the policy that was last applied. */
  public @Nullable RouteCache route(String name) {
    Live live = routes.get(name);
    return live == null ? null : live.cache;
  }

  /** Takes note of the final answer to an unsafe request, before its caller gets it. */
  public void onWrite(RequestHead request, ResponseHead response) {
    Shelf present = shelf;
    if (present == null || response.status().code() >= 400) {
      return;
    }
    drop(present, Urls.of(request));
    dropReferred(present, request, response.headers().get(HttpHeaderNames.LOCATION));
    dropReferred(present, request, response.headers().get(HttpHeaderNames.CONTENT_LOCATION));
  }

  private void dropReferred(Shelf shelf, RequestHead request, @Nullable String reference) {
    Key url = reference == null ? null : Urls.referredTo(request, reference);
    if (url != null) {
      drop(shelf, url);
    }
  }

  private void drop(Shelf shelf, Key url) {
    FleetShelf joined = fleet;
    if (joined != null) {
      joined.outbox.written(joined.nameOf(url), clock.nanos());
    }
    shelf.dropAll(url);
  }

  public List<MetricSnapshot> snapshots() {
    Shelf present = shelf;
    if (present == null) {
      return List.of();
    }
    GaugeSnapshot.Builder bytes =
        GaugeSnapshot.builder()
            .name("weir_cache_bytes")
            .help("Memory that stored answers and those being stored take.")
            .dataPoint(new GaugeDataPointSnapshot((double) present.bytes(), Labels.EMPTY, null));
    CounterSnapshot.Builder answers =
        CounterSnapshot.builder()
            .name("weir_cache_answers")
            .help("Upstreams' answers, by whether they were stored or why not.");
    CounterSnapshot.Builder lookups =
        CounterSnapshot.builder()
            .name("weir_cache_lookups")
            .help("Requests that fell back on the cache, by whether it had an answer.");
    routes.values().forEach(live -> live.tally.addTo(answers, lookups));
    return List.of(bytes.build(), answers.build(), lookups.build());
  }

  private record Live(Source source, long scope, Tally tally, RouteCache cache) {}
}
