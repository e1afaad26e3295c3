package dev.weir.gateway.metrics;

import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * What the gateway counts itself. A meter follows its route's or upstream's name through reloads.
 */
public final class GatewayMeters {
  private final int loops;
  private final List<Supplier<List<MetricSnapshot>>> others;
  private final Map<String, RouteMeter> routes = new ConcurrentHashMap<>();
  private final Map<String, LatencyHistogram> upstreams = new ConcurrentHashMap<>();
  private final RouteMeter unrouted;
  private final LatencyHistogram retryAfter;
  private final AtomicLong goodReloads = new AtomicLong();
  private final AtomicLong badReloads = new AtomicLong();
  private volatile boolean lastReloadWasGood = true;

  /** A scrape also reads {@code others}: the parts of the gateway that keep their own counts. */
  public GatewayMeters(int loops, List<Supplier<List<MetricSnapshot>>> others) {
    this.others = new CopyOnWriteArrayList<>(others);
    this.loops = loops;
    this.unrouted = new RouteMeter(loops);
    this.retryAfter = LatencyHistogram.ofRetryHints(loops);
  }

  public void add(Supplier<List<MetricSnapshot>> other) {
    others.add(other);
  }

  public RouteMeter route(String name) {
    return routes.computeIfAbsent(name, unused -> new RouteMeter(loops));
  }

  /** A live view, by name. */
  public Map<String, RouteMeter> routes() {
    return Collections.unmodifiableMap(routes);
  }

  /** Requests that reached no route, whose {@code route} label is empty. */
  public RouteMeter unrouted() {
    return unrouted;
  }

  public LatencyHistogram upstream(String name) {
    return upstreams.computeIfAbsent(name, unused -> LatencyHistogram.ofLatencies(loops));
  }

  public LatencyHistogram retryAfter() {
    return retryAfter;
  }

  public void reloaded(boolean good) {
    (good ? goodReloads : badReloads).incrementAndGet();
    lastReloadWasGood = good;
  }

  /** Drops the meters of routes and upstreams that this policy does not have. */
  public void keepOnly(Policy policy) {
    routes
        .keySet()
        .retainAll(policy.routes().stream().map(Route::name).collect(Collectors.toSet()));
    upstreams.keySet().retainAll(policy.upstreams().keySet());
  }

  List<MetricSnapshot> snapshots() {
    var requests = PrometheusSamples.counter("weir_requests", "Requests that have ended.");
    var durations =
        PrometheusSamples.histogram(
            "weir_request_duration_seconds", "From a request's headers to its response's end.");
    unrouted.addTo(requests, durations, "");
    routes.forEach((name, meter) -> meter.addTo(requests, durations, name));
    var fallbacks = PrometheusSamples.counter("weir_fallbacks", "Requests that a fallback served.");
    routes.forEach((name, meter) -> meter.addFallbacksTo(fallbacks, name));
    var waits =
        PrometheusSamples.histogram(
            "weir_upstream_duration_seconds", "From sending a request to the response's headers.");
    upstreams.forEach((name, meter) -> meter.addTo(waits, Labels.of("upstream", name)));
    var retries =
        PrometheusSamples.histogram(
            "weir_retry_after_seconds", "Retry-After values that were sent.");
    retryAfter.addTo(retries, Labels.EMPTY);
    var reloads =
        PrometheusSamples.counter("weir_policy_reloads", "Changes of the policy, applied or not.")
            .dataPoint(PrometheusSamples.count(goodReloads.get(), "result", "success"))
            .dataPoint(PrometheusSamples.count(badReloads.get(), "result", "failure"));
    List<MetricSnapshot> all =
        new ArrayList<>(
            List.of(
                requests.build(),
                durations.build(),
                fallbacks.build(),
                waits.build(),
                retries.build(),
                reloads.build()));
    all.add(
        PrometheusSamples.gauge(
                "weir_policy_last_reload_successful", "0 while the newest policy is refused.")
            .dataPoint(PrometheusSamples.level(lastReloadWasGood ? 1 : 0))
            .build());
    others.forEach(part -> all.addAll(part.get()));
    return all;
  }
}
