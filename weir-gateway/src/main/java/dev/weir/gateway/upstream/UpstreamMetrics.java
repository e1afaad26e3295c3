package dev.weir.gateway.upstream;

import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.gateway.upstream.discovery.ServiceDiscovery;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;
import java.util.Map;

/** Reads the upstreams' state at the time of a scrape. */
final class UpstreamMetrics {
  private UpstreamMetrics() {}

  static List<MetricSnapshot> of(Map<String, ServerGroup> groups, long now) {
    var retries =
        PrometheusSamples.counter("weir_retries", "Requests that were sent to another server.");
    var denied =
        PrometheusSamples.counter("weir_retries_denied", "Retries that the budget did not allow.");
    var ejections =
        PrometheusSamples.counter("weir_server_ejections", "Times that a server was ejected.");
    var state =
        PrometheusSamples.gauge("weir_server_state", "0 ready, 1 warming, 2 ejected, 3 unhealthy.");
    var inFlight =
        PrometheusSamples.gauge("weir_server_in_flight", "Requests that hold or await a server.");
    var open =
        PrometheusSamples.gauge("weir_server_connections", "Connections that are open or opening.");
    var readings =
        PrometheusSamples.counter("weir_load_readings", "Rounds of reading the servers' load.");
    var registryUp =
        PrometheusSamples.gauge("weir_discovery_up", "Whether the last read of a registry worked.");
    var discovered =
        PrometheusSamples.gauge(
            "weir_discovery_servers", "Servers in use that a registry has given.");
    groups.forEach(
        (name, group) -> {
          ServiceDiscovery.DiscoveryStatus discovery = group.discoveryStatus();
          if (discovery != null) {
            registryUp.dataPoint(PrometheusSamples.level(discovery.up() ? 1 : 0, "upstream", name));
            discovered.dataPoint(
                PrometheusSamples.level(discovery.listed(), "upstream", name, "state", "listed"));
            discovered.dataPoint(
                PrometheusSamples.level(
                    discovery.retained(), "upstream", name, "state", "retained"));
          }
          retries.dataPoint(PrometheusSamples.count(group.retries.get(), "upstream", name));
          denied.dataPoint(PrometheusSamples.count(group.retriesDenied.get(), "upstream", name));
          ejections.dataPoint(PrometheusSamples.count(group.ejections.get(), "upstream", name));
          if (group.settings().load() != null) {
            for (LoadMetricPoller.PollResult finding : LoadMetricPoller.PollResult.values()) {
              long rounds = group.loadFindings.get(finding.ordinal());
              readings.dataPoint(
                  PrometheusSamples.count(
                      rounds, "upstream", name, "result", PrometheusSamples.label(finding)));
            }
          }
          for (UpstreamServer server : group.roster(now).servers) {
            String[] labels = {
              "upstream", name, "server", server.entry().written(), "address", server.addressLabel
            };
            state.dataPoint(PrometheusSamples.level(server.health.state(now).ordinal(), labels));
            inFlight.dataPoint(PrometheusSamples.level(server.connections().inFlight(), labels));
            open.dataPoint(PrometheusSamples.level(server.cap.open(), labels));
          }
        });
    return List.of(
        retries.build(),
        denied.build(),
        ejections.build(),
        state.build(),
        inFlight.build(),
        open.build(),
        registryUp.build(),
        discovered.build(),
        readings.build());
  }
}
