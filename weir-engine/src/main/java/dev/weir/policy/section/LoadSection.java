package dev.weir.policy.section;

import dev.weir.policy.Series;
import dev.weir.policy.Upstream;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Numbers;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A metric that an upstream's servers publish, and how it cuts their concurrency. */
final class LoadSection {
  private static final Field<String> PATH =
      Field.of("path", HealthSection.TARGET, "Where each server has its Prometheus page.")
          .orElse("/metrics")
          .mistakenFor("uri", "url");
  private static final Field<Series> METRIC =
      Field.of(
              "metric",
              ScalarType.of(
                  "a metric",
                  "process_cpu_usage",
                  Schema.matching("[a-zA-Z_:].*"),
                  LoadSection::series),
              "A gauge's name, with labels if it needs them: `'pool_busy{pool=\"db\"}'`. Of several series, the highest counts.")
          .required()
          .mistakenFor("name", "query");
  private static final Field<Double> ABOVE =
      Field.of("above", Numbers.ANY, "Each reading whose mean over the servers is above this cuts.")
          .required()
          .mistakenFor("threshold", "over", "max");
  private static final Field<Double> CUT_TO =
      Field.of("cut_to", Numbers.PERCENT, "What a cut leaves of the calls in flight.")
          .orElse("50%");
  private static final Field<Duration> EVERY =
      Field.of("every", Durations.POSITIVE, "From the start of one reading to the next.")
          .orElse("5s")
          .mistakenFor("interval");

  static final Field<Upstream.Load> LOAD =
      Field.of(
          "load",
          new Section(
                  "load",
                  "'load'",
                  "Reads a metric from each server. [Overload](overload.md) says what follows.",
                  List.of(PATH, METRIC, ABOVE, CUT_TO, EVERY))
              .then(LoadSection::load),
          "Cuts the concurrency while a metric of the servers, such as CPU, is high. Absent: none is read.");

  private LoadSection() {}

  private static Series series(String text) {
    Series series = Series.parse(text);
    if (series == null) {
      throw new IllegalArgumentException(
          "write a metric's name, with any labels as in 'pool_busy{pool=\"db\"}'; functions and patterns are not read");
    }
    return series;
  }

  private static Upstream.@Nullable Load load(Values values) {
    Series metric = values.find(METRIC);
    Double above = values.find(ABOVE);
    if (values.get(CUT_TO) >= 1) {
      values.slot(CUT_TO).error("would cut nothing; write a share under 100%");
    }
    if (metric != null && metric.name().endsWith("_total")) {
      values.slot(METRIC).warn("is named like a counter, which only grows; 'load' needs a gauge");
    }
    return metric == null || above == null
        ? null
        : new Upstream.Load(values.get(PATH), metric, above, values.get(CUT_TO), values.get(EVERY));
  }
}
