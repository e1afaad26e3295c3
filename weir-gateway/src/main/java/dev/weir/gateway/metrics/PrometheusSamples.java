package dev.weir.gateway.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Locale;

/** Short ways to make the Prometheus client's values. Labels are names and values in turn. */
public final class PrometheusSamples {
  private PrometheusSamples() {}

  public static CounterSnapshot.Builder counter(String name, String help) {
    return CounterSnapshot.builder().name(name).help(help);
  }

  public static GaugeSnapshot.Builder gauge(String name, String help) {
    return GaugeSnapshot.builder().name(name).help(help);
  }

  static HistogramSnapshot.Builder histogram(String name, String help) {
    return HistogramSnapshot.builder().name(name).help(help);
  }

  public static CounterDataPointSnapshot count(long value, String... labels) {
    return new CounterDataPointSnapshot((double) value, Labels.of(labels), null, 0);
  }

  public static GaugeDataPointSnapshot level(long value, String... labels) {
    return level((double) value, labels);
  }

  public static GaugeDataPointSnapshot level(double value, String... labels) {
    return new GaugeDataPointSnapshot(value, Labels.of(labels), null);
  }

  static InfoSnapshot.InfoDataPointSnapshot info(Labels labels) {
    return new InfoSnapshot.InfoDataPointSnapshot(labels);
  }

  public static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
