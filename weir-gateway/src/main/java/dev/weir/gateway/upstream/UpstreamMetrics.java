package dev.weir.gateway.upstream;

import dev.weir.gateway.metrics.Samples;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;
import java.util.Map;

/** Reads the upstreams' state at the time of a scrape. */
final class UpstreamMetrics {
  private UpstreamMetrics() {}

  static List<MetricSnapshot> of(Map<String, ServerGroup> groups, long now) {
    var retries = Samples.counter("weir_retries", "Requests that were sent to another server.");
    var denied = Samples.counter("weir_retries_denied", "Retries that the budget did not allow.");
    var ejections = Samples.counter("weir_server_ejections", "Times that a server was ejected.");
    var state = Samples.gauge("weir_server_state", "0 ready, 1 warming, 2 ejected, 3 unhealthy.");
    var inFlight = Samples.gauge("weir_server_in_flight", "Requests that hold or await a server.");
    var open = Samples.gauge("weir_server_connections", "Connections that are open or opening.");
    var readings = Samples.counter("weir_load_readings", "Rounds of reading the servers' load.");
    groups.forEach(
        (name, group) -> {
          retries.dataPoint(Samples.count(group.retries.get(), "upstream", name));
          denied.dataPoint(Samples.count(group.retriesDenied.get(), "upstream", name));
          ejections.dataPoint(Samples.count(group.ejections.get(), "upstream", name));
          if (group.settings().load() != null) {
            for (LoadWatch.Finding finding : LoadWatch.Finding.values()) {
              long rounds = group.loadFindings.get(finding.ordinal());
              readings.dataPoint(
                  Samples.count(rounds, "upstream", name, "result", Samples.label(finding)));
            }
          }
          for (Server server : group.roster(now).servers) {
            String[] labels = {
              "upstream", name, "server", server.entry().written(), "address", server.addressLabel
            };
            state.dataPoint(Samples.level(server.standing.state(now).ordinal(), labels));
            inFlight.dataPoint(Samples.level(server.connections().inFlight(), labels));
            open.dataPoint(Samples.level(server.cap.open(), labels));
          }
        });
    return List.of(
        retries.build(),
        denied.build(),
        ejections.build(),
        state.build(),
        inFlight.build(),
        open.build(),
        readings.build());
  }
}
