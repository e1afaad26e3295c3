package dev.weir.gateway.upstream;

import dev.weir.gateway.tls.UpstreamTls;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.policy.Upstream;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One address of an upstream, with all that follows it through reloads. */
final class UpstreamServer {
  final ServerHealth health = new ServerHealth();
  final ConnectionCap cap;
  final String authority;

  /** What tells it from the other addresses of its name; empty if its URL says it all. */
  final String addressLabel;

  private final WorkerEventLoopGroup loops;
  private final UpstreamServerLog log;
  private volatile Upstream.Server entry;
  private volatile ConnectAttempt.ConnectTarget target;
  private volatile UpstreamServerConnections connections;

  UpstreamServer(
      Upstream upstream,
      Upstream.Server entry,
      List<InetAddress> addresses,
      String addressLabel,
      UpstreamDependencies around) {
    this.entry = entry;
    this.authority = entry.url().authority();
    this.addressLabel = addressLabel;
    this.loops = around.traffic();
    this.log = new UpstreamServerLog(around, upstream.name(), this::shown);
    this.cap = new ConnectionCap(upstream.connections());
    this.target =
        new ConnectAttempt.ConnectTarget(
            entry.url(), addresses, null, new TlsCompatibilityMode(), log::fault);
    this.connections = new UpstreamServerConnections(loops, cap, this::target);
  }

  /** Takes the latest settings. Connections that were made under other TLS settings retire. */
  void configure(
      Upstream upstream,
      Upstream.Server entry,
      List<InetAddress> addresses,
      @Nullable UpstreamTls groupTls) {
    this.entry = entry;
    UpstreamTls tls = entry.url().secure() ? groupTls : null;
    boolean sameTls = tls == target.tls();
    target =
        new ConnectAttempt.ConnectTarget(
            entry.url(), addresses, tls, target.tlsFallback(), log::fault);
    cap.configure(upstream.connections());
    if (!sameTls) {
      UpstreamServerConnections old = connections;
      connections = new UpstreamServerConnections(loops, cap, this::target);
      old.retire();
    }
  }

  Upstream.Server entry() {
    return entry;
  }

  ConnectAttempt.ConnectTarget target() {
    return target;
  }

  UpstreamServerConnections connections() {
    return connections;
  }

  UpstreamServerLog log() {
    return log;
  }

  private String shown() {
    return addressLabel.isEmpty() ? entry.written() : entry.written() + " (" + addressLabel + ")";
  }
}
