package dev.weir.gateway.metrics;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.OpenReason;
import dev.weir.breaker.Outcome;
import dev.weir.engine.LimitPlan;
import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.scale.Learned;
import dev.weir.scale.Scale;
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

  public static byte[] render(Meters meters, Plan plan, long now) {
    List<MetricSnapshot> metrics = new ArrayList<>(meters.snapshots());
    metrics.addAll(limits(plan, now));
    metrics.addAll(breakers(plan, now));
    metrics.addAll(gates(plan));
    metrics.addAll(policy(plan.policy()));
    ByteArrayOutputStream page = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(page, new MetricSnapshots(metrics));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return page.toByteArray();
  }

  private static List<MetricSnapshot> limits(Plan plan, long now) {
    var scales =
        Samples.gauge(
            "weir_limit_scale", "What a surge, a warm-up or learning multiplies a rate by.");
    var learned =
        Samples.gauge("weir_limit_learned_rate", "A learning limit's count in its period.");
    var decisions = Samples.counter("weir_limit_decisions", "What each limit decided.");
    var keys = Samples.gauge("weir_limit_keys", "Keys that a limit holds in memory.");
    var overflow =
        Samples.counter("weir_limit_overflow", "Decisions made on a full table's shared counters.");
    for (LimitPlan limit : plan.limits()) {
      String name = limit.limit().fullName();
      for (LimitPlan.Result result : LimitPlan.Result.values()) {
        decisions.dataPoint(
            Samples.count(limit.decisions(result), "limit", name, "result", Samples.label(result)));
      }
      keys.dataPoint(Samples.level(limit.keys(), "limit", name));
      overflow.dataPoint(Samples.count(limit.overflowed(), "limit", name));
      Scale scale = limit.scale();
      if (scale != null) {
        scales.dataPoint(Samples.level(scale.level(now), "limit", name));
      }
      Learned learning = limit.learned();
      if (learning != null) {
        learned.dataPoint(Samples.level(learning.rate().count(), "limit", name));
      }
    }
    return List.of(
        decisions.build(), keys.build(), overflow.build(), scales.build(), learned.build());
  }

  private static List<MetricSnapshot> breakers(Plan plan, long now) {
    var state = Samples.gauge("weir_breaker_state", "0 closed, 1 half-open, 2 open.");
    var opened = Samples.counter("weir_breaker_opened", "Times that a breaker opened.");
    var calls = Samples.counter("weir_breaker_calls", "Calls that a breaker saw or turned away.");
    for (RoutePlan route : plan.routes()) {
      Breaker breaker = route.breaker();
      if (breaker == null) {
        continue;
      }
      String name = route.route().name();
      state.dataPoint(Samples.level(breaker.state(now).ordinal(), "route", name));
      for (OpenReason reason : OpenReason.values()) {
        opened.dataPoint(
            Samples.count(
                breaker.openings(reason), "route", name, "reason", Samples.label(reason)));
      }
      for (Outcome outcome : Outcome.values()) {
        calls.dataPoint(
            Samples.count(breaker.calls(outcome), "route", name, "result", Samples.label(outcome)));
      }
      calls.dataPoint(Samples.count(breaker.rejections(), "route", name, "result", "rejected"));
    }
    return List.of(state.build(), opened.build(), calls.build());
  }

  private static List<MetricSnapshot> gates(Plan plan) {
    var limit = Samples.gauge("weir_concurrency_limit", "Calls that an upstream may have at once.");
    var inFlight = Samples.gauge("weir_concurrency_in_flight", "Calls that hold a slot.");
    var waiting = Samples.gauge("weir_concurrency_waiting", "Calls that wait for a slot.");
    plan.gates()
        .forEach(
            (name, gate) -> {
              limit.dataPoint(Samples.level(gate.limit(), "upstream", name));
              inFlight.dataPoint(Samples.level(gate.inFlight(), "upstream", name));
              waiting.dataPoint(Samples.level(gate.waiting(), "upstream", name));
            });
    return List.of(limit.build(), inFlight.build(), waiting.build());
  }

  private static List<MetricSnapshot> policy(Policy policy) {
    var hash =
        InfoSnapshot.builder()
            .name("weir_policy")
            .help("The SHA-256 of the policy that is serving.")
            .dataPoint(Samples.info(Labels.of("hash", policy.hash())));
    var routes = InfoSnapshot.builder().name("weir_route").help("Each route, with its labels.");
    for (Route route : policy.routes()) {
      Labels.Builder labels = Labels.builder().label("route", route.name());
      route.labels().forEach(labels::label);
      routes.dataPoint(Samples.info(labels.build()));
    }
    return List.of(hash.build(), routes.build());
  }
}
