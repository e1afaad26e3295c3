package dev.weir.gateway.upstream;

import java.util.List;
import java.util.Locale;

/** How an upstream and its servers stand at one moment. */
public record UpstreamState(long retries, List<ServerState> servers) {
  /**
   * One server.
   *
   * @param url as the policy writes it
   */
  public record ServerState(
      String url, String address, String state, boolean isOut, long inFlight, long connections) {}

  public static UpstreamState of(ServerGroup group, long now) {
    return new UpstreamState(
        group.retries.get(),
        group.roster(now).servers.stream().map(server -> state(server, now)).toList());
  }

  private static ServerState state(UpstreamServer server, long now) {
    ServerHealth.HealthState state = server.health.state(now);
    return new ServerState(
        server.entry().written(),
        server.addressLabel,
        state.name().toLowerCase(Locale.ROOT),
        state == ServerHealth.HealthState.EJECTED || state == ServerHealth.HealthState.UNHEALTHY,
        server.connections().inFlight(),
        server.cap.open());
  }
}
