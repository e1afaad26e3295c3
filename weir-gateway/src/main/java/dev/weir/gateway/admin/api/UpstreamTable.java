package dev.weir.gateway.admin.api;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.Plan;
import dev.weir.gateway.admin.api.Selection.Rank;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.gateway.upstream.UpstreamState;
import dev.weir.gateway.upstream.UpstreamState.ServerState;
import dev.weir.json.Outline;
import dev.weir.overload.Gate;
import java.util.List;
import java.util.Map;

/** The status's upstreams, with their servers and concurrency. */
record UpstreamTable(Plan plan, Map<String, ServerGroup> groups, long now)
    implements Selection.Table<String> {
  @Override
  public List<String> all() {
    // During a reload the groups may be a step ahead of the plan.
    return plan.policy().upstreams().keySet().stream().filter(groups::containsKey).toList();
  }

  @Override
  public String name(String upstream) {
    return plan.policy().shown(upstream);
  }

  @Override
  public Rank rank(String upstream) {
    List<ServerState> servers = state(upstream).servers();
    return new Rank(
        servers.stream().anyMatch(ServerState::isOut),
        servers.stream().mapToDouble(server -> (double) server.connections()).sum());
  }

  @Override
  public Outline row(String upstream) {
    Gate gate = plan.gates().get(upstream);
    UpstreamState state = state(upstream);
    return new Outline()
        .with("name", name(upstream))
        .with("concurrency", gate == null ? null : concurrency(gate))
        .with("retries", state.retries())
        .with("servers", state.servers().stream().map(UpstreamTable::server).toList());
  }

  private UpstreamState state(String upstream) {
    return UpstreamState.of(requireNonNull(groups.get(upstream)), now);
  }

  private static Outline concurrency(Gate gate) {
    return new Outline()
        .with("limit", gate.limit())
        .with("in_flight", gate.inFlight())
        .with("waiting", gate.waiting());
  }

  private static Outline server(ServerState server) {
    return new Outline()
        .with("url", server.url())
        .with("address", server.address())
        .with("state", server.state())
        .with("in_flight", server.inFlight())
        .with("connections", server.connections());
  }
}
