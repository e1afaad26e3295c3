package dev.weir.spring;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.BreakerOpenReason;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.CallOutcome;
import dev.weir.embedded.EmbeddedEngine;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.policy.Route;
import dev.weir.share.SharedStore;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The meters that read the policy's live state when they are scraped. One that outlasts a reload
 * stays registered, so that a registry which sends differences does not count its past again.
 */
final class LimitAndBreakerMeters {
  private record MeterId(String name, Tags tags) {}

  /** Micrometer keeps the first function that a meter is given, so that one reads this. */
  private static final class GaugeSource {
    volatile DoubleSupplier source = () -> 0;
    @Nullable Meter meter;

    double value() {
      return source.getAsDouble();
    }
  }

  private final EmbeddedEngine weir;
  private final MeterRegistry registry;
  private final Map<MeterId, GaugeSource> readings = new HashMap<>();
  private final Map<MeterId, DoubleSupplier> gauges = new LinkedHashMap<>();
  private final Map<MeterId, DoubleSupplier> counters = new LinkedHashMap<>();

  LimitAndBreakerMeters(EmbeddedEngine weir, MeterRegistry registry) {
    this.weir = weir;
    this.registry = registry;
  }

  synchronized void refresh() {
    gauges.clear();
    counters.clear();
    describe(weir.current().compiled());
    for (MeterId name : List.copyOf(readings.keySet())) {
      if (!gauges.containsKey(name) && !counters.containsKey(name)) {
        registry.remove(requireNonNull(requireNonNull(readings.remove(name)).meter));
      }
    }
    gauges.forEach(
        (name, source) ->
            keep(
                name,
                source,
                it ->
                    Gauge.builder(name.name, it, GaugeSource::value)
                        .tags(name.tags)
                        .register(registry)));
    counters.forEach(
        (name, source) ->
            keep(
                name,
                source,
                it ->
                    FunctionCounter.builder(name.name, it, GaugeSource::value)
                        .tags(name.tags)
                        .register(registry)));
  }

  private void keep(MeterId name, DoubleSupplier source, Function<GaugeSource, Meter> register) {
    GaugeSource reading = readings.computeIfAbsent(name, unused -> new GaugeSource());
    reading.source = source;
    if (reading.meter == null) {
      reading.meter = register.apply(reading);
    }
  }

  private void describe(CompiledPolicy compiled) {
    for (CompiledLimit limit : compiled.limits()) {
      Tags tags = Tags.of("limit", limit.limit().fullName());
      for (CompiledLimit.LimitOutcome result : CompiledLimit.LimitOutcome.values()) {
        counters.put(
            new MeterId("weir.limit.decisions", tags.and("result", label(result))),
            () -> (double) limit.decisions(result));
      }
      gauges.put(new MeterId("weir.limit.keys", tags), () -> (double) limit.keys());
      counters.put(new MeterId("weir.limit.overflow", tags), () -> (double) limit.overflowed());
    }
    // Prometheus wants the same labels on every series of a name.
    Tags blanks = Tags.empty();
    for (Route route : compiled.policy().routes()) {
      for (String label : route.labels().keySet()) {
        blanks = blanks.and(label, "");
      }
    }
    for (CompiledRoute route : compiled.routes()) {
      describe(route, blanks);
    }
    compiled
        .gates()
        .forEach(
            (name, gate) ->
                gauges.put(
                    new MeterId("weir.concurrency.limit", Tags.of("upstream", name)), gate::limit));
    SharedStore store = weir.store();
    if (store != null) {
      gauges.put(new MeterId("weir.store.up", Tags.empty()), () -> store.isUp() ? 1 : 0);
    }
    gauges.put(new MeterId("weir.policy.info", Tags.of("hash", compiled.policy().hash())), () -> 1);
  }

  private void describe(CompiledRoute route, Tags blanks) {
    Tags tags = Tags.of("route", route.route().name());
    Tags labels = blanks.and(tags);
    for (Map.Entry<String, String> label : route.route().labels().entrySet()) {
      labels = labels.and(label.getKey(), label.getValue());
    }
    gauges.put(new MeterId("weir.route.info", labels), () -> 1);
    BreakerStateMachine breaker = route.breaker();
    if (breaker == null) {
      return;
    }
    gauges.put(
        new MeterId("weir.breaker.state", tags), () -> breaker.state(weir.nanos()).ordinal());
    for (BreakerOpenReason reason : BreakerOpenReason.values()) {
      counters.put(
          new MeterId("weir.breaker.opened", tags.and("reason", label(reason))),
          () -> (double) breaker.openings(reason));
    }
    for (CallOutcome outcome : CallOutcome.values()) {
      counters.put(
          new MeterId("weir.breaker.calls", tags.and("result", label(outcome))),
          () -> (double) breaker.calls(outcome));
    }
    counters.put(
        new MeterId("weir.breaker.calls", tags.and("result", "rejected")),
        () -> (double) breaker.rejections());
  }

  static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
