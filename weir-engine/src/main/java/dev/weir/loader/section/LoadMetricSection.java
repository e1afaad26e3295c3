package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.policy.MetricSelector;
import dev.weir.policy.Upstream;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A metric that an upstream's servers publish, and how it cuts their concurrency. */
final class LoadMetricSection {
  private static final SettingKey<String> PATH =
      SettingKey.of("path", HealthSection.TARGET, "Where each server has its Prometheus page.")
          .orElse("/metrics")
          .mistakenFor("uri", "url");
  private static final SettingKey<MetricSelector> METRIC =
      SettingKey.of(
              "metric",
              ScalarSettingType.of(
                  "a metric",
                  "process_cpu_usage",
                  JsonSchemaBuilder.matching("[a-zA-Z_:].*"),
                  LoadMetricSection::series),
              "A gauge's name, with labels if it needs them: `'pool_busy{pool=\"db\"}'`. Of several series, the highest counts.")
          .required()
          .mistakenFor("name", "query");
  private static final SettingKey<Double> ABOVE =
      SettingKey.of(
              "above",
              NumberTypes.ANY,
              "The concurrency is cut whenever the mean over the servers is above this.")
          .required()
          .mistakenFor("threshold", "over", "max");
  private static final SettingKey<Double> CUT_TO =
      SettingKey.of(
              "cut_to", NumberTypes.PERCENT, "The share of the calls in flight that a cut leaves.")
          .orElse("50%");
  private static final SettingKey<Duration> EVERY =
      SettingKey.of(
              "every",
              DurationTypes.POSITIVE,
              "The time from the start of one reading to the next.")
          .orElse("5s")
          .mistakenFor("interval");

  static final SettingKey<Upstream.LoadMetricSettings> LOAD =
      SettingKey.of(
          "load",
          new SectionSettingType(
                  "load",
                  "'load'",
                  "Reads a metric from each server. [Load metrics](../internals/algorithms.md#load-metrics) describes the effect.",
                  List.of(PATH, METRIC, ABOVE, CUT_TO, EVERY))
              .then(LoadMetricSection::load),
          "Cuts the concurrency while a metric of the servers, such as CPU, is high. It is off by default.");

  private LoadMetricSection() {}

  private static MetricSelector series(String text) {
    MetricSelector series = MetricSelector.parse(text);
    if (series == null) {
      throw new IllegalArgumentException(
          "write a metric's name, with any labels as in 'pool_busy{pool=\"db\"}'; functions and patterns are not read");
    }
    return series;
  }

  private static Upstream.@Nullable LoadMetricSettings load(SectionValues values) {
    MetricSelector metric = values.find(METRIC);
    Double above = values.find(ABOVE);
    if (values.get(CUT_TO) >= 1) {
      values.slot(CUT_TO).error("would cut nothing; write a share under 100%");
    }
    if (metric != null && metric.name().endsWith("_total")) {
      values.slot(METRIC).warn("is named like a counter, which only grows; 'load' needs a gauge");
    }
    return metric == null || above == null
        ? null
        : new Upstream.LoadMetricSettings(
            values.get(PATH), metric, above, values.get(CUT_TO), values.get(EVERY));
  }
}
