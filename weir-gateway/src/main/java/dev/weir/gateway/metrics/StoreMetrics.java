package dev.weir.gateway.metrics;

import dev.weir.share.SharedStore;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The shared store's metrics, if there is one. */
public final class StoreMetrics {
  private StoreMetrics() {}

  public static List<MetricSnapshot> of(@Nullable SharedStore store) {
    return store == null
        ? List.of()
        : List.of(
            PrometheusSamples.gauge(
                    "weir_store_up", "1 while the shared store can decide every request.")
                .dataPoint(PrometheusSamples.level(store.isUp() ? 1 : 0))
                .build(),
            PrometheusSamples.gauge("weir_store_nodes", "Gateways last known to share the store.")
                .dataPoint(PrometheusSamples.level(store.nodes()))
                .build(),
            PrometheusSamples.counter(
                    "weir_store_failures", "Requests that the store could not decide.")
                .dataPoint(PrometheusSamples.count(store.failures()))
                .build(),
            PrometheusSamples.counter("weir_store_calls", "Calls made to the shared store.")
                .dataPoint(PrometheusSamples.count(store.calls()))
                .build());
  }
}
