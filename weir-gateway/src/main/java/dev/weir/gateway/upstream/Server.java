package dev.weir.gateway.upstream;

import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.tls.ClientTls;
import dev.weir.policy.Upstream;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One address of an upstream, with all that follows it through reloads. */
final class Server {
  final Standing standing = new Standing();
  final ConnectionCap cap;
  final String authority;

  /** What tells it from the other addresses of its name; empty if its URL says it all. */
  final String addressLabel;

  private final Loops loops;
  private final ServerLog log;
  private volatile Upstream.Server entry;
  private volatile Dial.Target target;
  private volatile Connections connections;

  Server(
      Upstream upstream,
      Upstream.Server entry,
      List<InetAddress> addresses,
      String addressLabel,
      Surroundings around) {
    this.entry = entry;
    this.authority = entry.url().authority();
    this.addressLabel = addressLabel;
    this.loops = around.traffic();
    this.log = new ServerLog(around, upstream.name(), this::shown);
    this.cap = new ConnectionCap(upstream.connections());
    this.target = new Dial.Target(entry.url(), addresses, null, log::fault);
    this.connections = new Connections(loops, cap, this::target);
  }

  /** Takes the latest settings. Connections that were made under other TLS settings retire. */
  void configure(
      Upstream upstream,
      Upstream.Server entry,
      List<InetAddress> addresses,
      @Nullable ClientTls groupTls) {
    this.entry = entry;
    ClientTls tls = entry.url().secure() ? groupTls : null;
    boolean sameTls = tls == target.tls();
    target = new Dial.Target(entry.url(), addresses, tls, log::fault);
    cap.configure(upstream.connections());
    if (!sameTls) {
      Connections old = connections;
      connections = new Connections(loops, cap, this::target);
      old.retire();
    }
  }

  Upstream.Server entry() {
    return entry;
  }

  Dial.Target target() {
    return target;
  }

  Connections connections() {
    return connections;
  }

  ServerLog log() {
    return log;
  }

  private String shown() {
    return addressLabel.isEmpty() ? entry.written() : entry.written() + " (" + addressLabel + ")";
  }
}
