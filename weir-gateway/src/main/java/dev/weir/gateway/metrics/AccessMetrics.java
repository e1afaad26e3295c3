package dev.weir.gateway.metrics;

import static dev.weir.gateway.metrics.PrometheusSamples.gauge;
import static dev.weir.gateway.metrics.PrometheusSamples.level;

import dev.weir.access.AccessFileRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;

/** The state of the files that access rules name. */
public final class AccessMetrics {
  private AccessMetrics() {}

  public static List<MetricSnapshot> of(AccessFileRegistry sources) {
    return List.of(
        gauge(
                "weir_access_files_stale",
                "Lists of networks or passwords whose new content cannot be used.")
            .dataPoint(level(sources.staleFiles()))
            .build());
  }
}
