package dev.weir.gateway.admin.api;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.gateway.admin.api.StatusTableRowSelector.RowRank;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.gateway.upstream.UpstreamState;
import dev.weir.gateway.upstream.UpstreamState.ServerState;
import dev.weir.gateway.upstream.discovery.ServiceDiscovery;
import dev.weir.json.StructuredOutput;
import dev.weir.overload.ConcurrencyGate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The status's upstreams, with their servers and concurrency. */
record UpstreamStatusTable(CompiledPolicy policy, Map<String, ServerGroup> groups, long now)
    implements StatusTableRowSelector.StatusTable<String> {
  @Override
  public List<String> all() {
    // During a reload the groups may be a step ahead of the compiled policy.
    return policy.policy().upstreams().keySet().stream().filter(groups::containsKey).toList();
  }

  @Override
  public String name(String upstream) {
    return policy.policy().shown(upstream);
  }

  @Override
  public RowRank rank(String upstream) {
    List<ServerState> servers = state(upstream).servers();
    return new RowRank(
        servers.stream().anyMatch(ServerState::isOut) || hasRegistryTrouble(upstream),
        servers.stream().mapToDouble(server -> (double) server.connections()).sum());
  }

  @Override
  public StructuredOutput row(String upstream) {
    ConcurrencyGate gate = policy.gates().get(upstream);
    UpstreamState state = state(upstream);
    return new StructuredOutput()
        .with("name", name(upstream))
        .with("concurrency", gate == null ? null : concurrency(gate))
        .with("retries", state.retries())
        .with("discovery", discovery(upstream))
        .with("servers", state.servers().stream().map(UpstreamStatusTable::server).toList());
  }

  private boolean hasRegistryTrouble(String upstream) {
    ServiceDiscovery.DiscoveryStatus status =
        requireNonNull(groups.get(upstream)).discoveryStatus();
    return status != null && (!status.up() || status.listed() == 0);
  }

  private @Nullable StructuredOutput discovery(String upstream) {
    ServiceDiscovery.DiscoveryStatus status =
        requireNonNull(groups.get(upstream)).discoveryStatus();
    return status == null
        ? null
        : new StructuredOutput()
            .with("source", status.source())
            .with("service", status.service())
            .with("up", status.up())
            .with("retained", status.retained());
  }

  private UpstreamState state(String upstream) {
    return UpstreamState.of(requireNonNull(groups.get(upstream)), now);
  }

  private static StructuredOutput concurrency(ConcurrencyGate gate) {
    return new StructuredOutput()
        .with("limit", gate.limit())
        .with("in_flight", gate.inFlight())
        .with("waiting", gate.waiting());
  }

  private static StructuredOutput server(ServerState server) {
    return new StructuredOutput()
        .with("url", server.url())
        .with("address", server.address())
        .with("state", server.state())
        .with("in_flight", server.inFlight())
        .with("connections", server.connections());
  }
}
