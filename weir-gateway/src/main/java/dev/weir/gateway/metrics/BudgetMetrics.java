package dev.weir.gateway.metrics;

import dev.weir.gateway.budget.Resource;
import dev.weir.gateway.budget.ResourceBudget;
import dev.weir.limit.KeyTableMemoryBudget;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;

/** How much of its means the gateway is using. */
public final class BudgetMetrics {
  private BudgetMetrics() {}

  public static List<MetricSnapshot> of(ResourceBudget budget, KeyTableMemoryBudget keys) {
    var used =
        PrometheusSamples.gauge(
            "weir_budget_used", "What is in use of a resource: bytes, or a count.");
    var limit =
        PrometheusSamples.gauge("weir_budget_limit", "How much of a resource may be in use.");
    var evictions =
        PrometheusSamples.counter(
            "weir_budget_evictions",
            "Connections and requests that were ended to free a resource.");
    for (Resource resource : Resource.values()) {
      used.dataPoint(PrometheusSamples.level(budget.used(resource), "resource", resource.label()));
      limit.dataPoint(
          PrometheusSamples.level(budget.limit(resource), "resource", resource.label()));
      evictions.dataPoint(
          PrometheusSamples.count(budget.evictions(resource), "resource", resource.label()));
    }
    used.dataPoint(PrometheusSamples.level(keys.usedBytes(), "resource", "key_tables"));
    limit.dataPoint(PrometheusSamples.level(keys.bytesForNewKeys(), "resource", "key_tables"));
    return List.of(used.build(), limit.build(), evictions.build());
  }
}
