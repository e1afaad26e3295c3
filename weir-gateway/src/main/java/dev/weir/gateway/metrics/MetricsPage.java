package dev.weir.gateway.metrics;

import dev.weir.breaker.BreakerOpenReason;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.scale.RateMultiplier;
import dev.weir.scale.learn.LearnedRate;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Every metric in Prometheus' text format, read at the time of the scrape. */
public final class MetricsPage {
  public static final String MEDIA_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private MetricsPage() {}

  public static byte[] render(GatewayMeters meters, CompiledPolicy compiledPolicy, long now) {
    List<MetricSnapshot> metrics = new ArrayList<>(meters.snapshots());
    metrics.addAll(limits(compiledPolicy, now));
    metrics.addAll(breakers(compiledPolicy, now));
    metrics.addAll(gates(compiledPolicy));
    metrics.addAll(policy(compiledPolicy.policy()));
    ByteArrayOutputStream page = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(page, new MetricSnapshots(metrics));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return page.toByteArray();
  }

  private static List<MetricSnapshot> limits(CompiledPolicy compiledPolicy, long now) {
    var scales =
        PrometheusSamples.gauge(
            "weir_limit_scale", "What a surge, a warm-up or learning multiplies a rate by.");
    var learned =
        PrometheusSamples.gauge(
            "weir_limit_learned_rate", "A learning limit's count in its period.");
    var decisions = PrometheusSamples.counter("weir_limit_decisions", "What each limit decided.");
    var keys = PrometheusSamples.gauge("weir_limit_keys", "Keys that a limit holds in memory.");
    var overflow =
        PrometheusSamples.counter(
            "weir_limit_overflow", "Decisions made on a full table's shared counters.");
    for (CompiledLimit limit : compiledPolicy.limits()) {
      String name = limit.limit().fullName();
      for (CompiledLimit.LimitOutcome result : CompiledLimit.LimitOutcome.values()) {
        decisions.dataPoint(
            PrometheusSamples.count(
                limit.decisions(result), "limit", name, "result", PrometheusSamples.label(result)));
      }
      keys.dataPoint(PrometheusSamples.level(limit.keys(), "limit", name));
      overflow.dataPoint(PrometheusSamples.count(limit.overflowed(), "limit", name));
      RateMultiplier scale = limit.scale();
      if (scale != null) {
        scales.dataPoint(PrometheusSamples.level(scale.level(now), "limit", name));
      }
      LearnedRate learning = limit.learned();
      if (learning != null) {
        learned.dataPoint(PrometheusSamples.level(learning.rate().count(), "limit", name));
      }
    }
    return List.of(
        decisions.build(), keys.build(), overflow.build(), scales.build(), learned.build());
  }

  private static List<MetricSnapshot> breakers(CompiledPolicy compiledPolicy, long now) {
    var state = PrometheusSamples.gauge("weir_breaker_state", "0 closed, 1 half-open, 2 open.");
    var opened = PrometheusSamples.counter("weir_breaker_opened", "Times that a breaker opened.");
    var calls =
        PrometheusSamples.counter("weir_breaker_calls", "Calls that a breaker saw or rejected.");
    for (CompiledRoute route : compiledPolicy.routes()) {
      BreakerStateMachine breaker = route.breaker();
      if (breaker == null) {
        continue;
      }
      String name = route.route().name();
      state.dataPoint(PrometheusSamples.level(breaker.state(now).ordinal(), "route", name));
      for (BreakerOpenReason reason : BreakerOpenReason.values()) {
        opened.dataPoint(
            PrometheusSamples.count(
                breaker.openings(reason),
                "route",
                name,
                "reason",
                PrometheusSamples.label(reason)));
      }
      for (CallOutcome outcome : CallOutcome.values()) {
        calls.dataPoint(
            PrometheusSamples.count(
                breaker.calls(outcome), "route", name, "result", PrometheusSamples.label(outcome)));
      }
      calls.dataPoint(
          PrometheusSamples.count(breaker.rejections(), "route", name, "result", "rejected"));
    }
    return List.of(state.build(), opened.build(), calls.build());
  }

  private static List<MetricSnapshot> gates(CompiledPolicy compiledPolicy) {
    var limit =
        PrometheusSamples.gauge(
            "weir_concurrency_limit", "Calls that an upstream may have at once.");
    var inFlight = PrometheusSamples.gauge("weir_concurrency_in_flight", "Calls that hold a slot.");
    var waiting =
        PrometheusSamples.gauge("weir_concurrency_waiting", "Calls that wait for a slot.");
    compiledPolicy
        .gates()
        .forEach(
            (name, gate) -> {
              limit.dataPoint(PrometheusSamples.level(gate.limit(), "upstream", name));
              inFlight.dataPoint(PrometheusSamples.level(gate.inFlight(), "upstream", name));
              waiting.dataPoint(PrometheusSamples.level(gate.waiting(), "upstream", name));
            });
    return List.of(limit.build(), inFlight.build(), waiting.build());
  }

  private static List<MetricSnapshot> policy(Policy policy) {
    var hash =
        InfoSnapshot.builder()
            .name("weir_policy")
            .help("The SHA-256 of the policy that is serving.")
            .dataPoint(PrometheusSamples.info(Labels.of("hash", policy.hash())));
    var routes = InfoSnapshot.builder().name("weir_route").help("Each route, with its labels.");
    for (Route route : policy.routes()) {
      Labels.Builder labels = Labels.builder().label("route", route.name());
      route.labels().forEach(labels::label);
      routes.dataPoint(PrometheusSamples.info(labels.build()));
    }
    return List.of(hash.build(), routes.build());
  }
}
