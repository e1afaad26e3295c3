package dev.weir.gateway.metrics;

import static dev.weir.gateway.metrics.PrometheusSamples.count;
import static dev.weir.gateway.metrics.PrometheusSamples.counter;
import static dev.weir.gateway.metrics.PrometheusSamples.gauge;
import static dev.weir.gateway.metrics.PrometheusSamples.level;

import dev.weir.abuse.AbuseFlags;
import dev.weir.engine.Engine;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;

/** What {@code abuse} does. Its refusals are among the limits' decisions. */
public final class AbuseMetrics {
  private AbuseMetrics() {}

  public static List<MetricSnapshot> of(Engine engine) {
    AbuseFlags flags = engine.flags();
    if (!flags.isOn()) {
      return List.of();
    }
    return List.of(
        gauge("weir_abuse_flagged_callers", "Clients that are flagged now.")
            .dataPoint(level(flags.active(engine.clock().nanos()).size()))
            .build(),
        counter("weir_abuse_flags", "Clients that were found abusive.")
            .dataPoint(count(flags.raised(), "result", "raised"))
            .dataPoint(count(flags.rejectedFlags(), "result", "no_room"))
            .build(),
        counter("weir_abuse_unseen_requests", "Requests that the detector had no time for.")
            .dataPoint(count(engine.finishedRequests().dropped()))
            .build());
  }
}
