package dev.weir.spring;

import dev.weir.embedded.CallMetricsListener;
import dev.weir.embedded.EmbeddedEngine;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Counts traffic under the gateway's names, in each registry that the application has. */
final class RequestMeters implements MeterBinder, CallMetricsListener {
  private static final Duration[] LATENCIES =
      seconds(
          0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60);
  private static final Duration[] RETRIES =
      seconds(1, 2, 5, 10, 30, 60, 300, 900, 3600, 21600, 86400);

  private final EmbeddedEngine weir;
  private final List<RegistryMeters> registries = new CopyOnWriteArrayList<>();

  RequestMeters(EmbeddedEngine weir) {
    this.weir = weir;
  }

  private record RequestTags(String route, int status, String outcome) {}

  private record CountAndTimer(Counter requests, Timer duration) {}

  private record RegistryMeters(
      MeterRegistry registry,
      LimitAndBreakerMeters policyMeters,
      Timer retries,
      Map<RequestTags, CountAndTimer> tallies) {
    CountAndTimer register(RequestTags kind) {
      return new CountAndTimer(
          registry.counter(
              "weir.requests",
              "route",
              kind.route,
              "status",
              Integer.toString(kind.status),
              "outcome",
              kind.outcome),
          Timer.builder("weir.request.duration")
              .tag("route", kind.route)
              .serviceLevelObjectives(LATENCIES)
              .register(registry));
    }

    Counter reloads(boolean applied) {
      return registry.counter("weir.policy.reloads", "result", applied ? "success" : "failure");
    }
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Timer retries =
        Timer.builder("weir.retry.after").serviceLevelObjectives(RETRIES).register(registry);
    RegistryMeters bound =
        new RegistryMeters(
            registry,
            new LimitAndBreakerMeters(weir, registry),
            retries,
            new ConcurrentHashMap<>());
    bound.reloads(true);
    bound.reloads(false);
    registries.add(bound);
    weir.observeWith(this);
    bound.policyMeters.refresh();
  }

  @Override
  public void ended(String route, int status, String outcome, long nanos) {
    RequestTags kind = new RequestTags(route, status, outcome);
    for (RegistryMeters bound : registries) {
      CountAndTimer tally = bound.tallies.get(kind);
      if (tally == null) {
        tally = bound.tallies.computeIfAbsent(kind, bound::register);
      }
      tally.requests.increment();
      tally.duration.record(nanos, TimeUnit.NANOSECONDS);
    }
  }

  @Override
  public void toldToRetry(long seconds) {
    registries.forEach(bound -> bound.retries.record(seconds, TimeUnit.SECONDS));
  }

  @Override
  public void fellBack(String route, String kind) {
    registries.forEach(
        bound ->
            bound.registry.counter("weir.fallbacks", "route", route, "kind", kind).increment());
  }

  @Override
  public void reloaded(boolean applied) {
    for (RegistryMeters bound : registries) {
      if (applied) {
        bound.policyMeters.refresh();
      }
      bound.reloads(applied).increment();
    }
  }

  private static Duration[] seconds(double... bounds) {
    return Arrays.stream(bounds)
        .mapToObj(bound -> Duration.ofNanos(Math.round(bound * 1e9)))
        .toArray(Duration[]::new);
  }
}
