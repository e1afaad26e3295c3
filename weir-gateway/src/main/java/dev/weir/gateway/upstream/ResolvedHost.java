package dev.weir.gateway.upstream;

import dev.weir.gateway.tls.UpstreamTls;
import dev.weir.gateway.upstream.dns.PeriodicDnsLookup;
import dev.weir.policy.Upstream;
import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code servers}, and the servers that it stands for: one for each address. Its
 * group's lock guards it.
 *
 * <p>A name's IPv4 and IPv6 addresses are mostly the same machines, of which many listen on one
 * family alone. So where a name has both, its IPv4 addresses are the servers, and each falls back
 * on an IPv6 one when it cannot be connected to.
 */
final class ResolvedHost implements PeriodicDnsLookup.LookupListener {
  private static final List<InetAddress> LOCALHOST =
      List.of(NetUtil.LOCALHOST4, NetUtil.LOCALHOST6);

  private final ServerGroup group;
  private final UpstreamDependencies around;
  private final UpstreamServerLog log;
  private final @Nullable List<InetAddress> fixed;
  private final Map<UpstreamServer, HealthCheck> checks = new HashMap<>();
  private Map<InetAddress, UpstreamServer> servers = Map.of();
  private List<InetAddress> addresses;
  private Upstream upstream;
  private Upstream.Server entry;
  private @Nullable UpstreamTls tls;
  private @Nullable PeriodicDnsLookup lookup;
  private boolean awaited;
  private boolean closed;
  private int numbered;

  ResolvedHost(
      ServerGroup group, Upstream upstream, Upstream.Server entry, UpstreamDependencies around) {
    this.group = group;
    this.upstream = upstream;
    this.entry = entry;
    this.around = around;
    this.log = new UpstreamServerLog(around, upstream.name(), () -> this.entry.written());
    String host = entry.url().host();
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    this.fixed = literal != null ? List.of(literal) : host.equals("localhost") ? LOCALHOST : null;
    this.addresses = fixed == null ? List.of() : fixed;
    this.awaited = fixed == null;
  }

  void configure(Upstream upstream, Upstream.Server entry, @Nullable UpstreamTls tls) {
    if (fixed == null && (lookup == null || !upstream.dns().equals(this.upstream.dns()))) {
      stopLookup();
      lookup =
          PeriodicDnsLookup.start(around.chores().get(0), entry.url().host(), upstream.dns(), this);
    }
    this.upstream = upstream;
    this.entry = entry;
    this.tls = tls;
    updateServers();
  }

  Upstream.Server entry() {
    return entry;
  }

  Collection<UpstreamServer> servers() {
    return servers.values();
  }

  /** Whether the first lookup of its name is still under way. */
  boolean isAwaited() {
    return awaited;
  }

  /** Stops all that runs for it. Requests that still come are served. */
  void close() {
    closed = true;
    awaited = false;
    stopLookup();
    servers.values().forEach(this::retire);
  }

  @Override
  public void onAddresses(List<InetAddress> found) {
    // Name servers rotate their answers.
    List<InetAddress> sorted =
        found.stream().distinct().sorted(Comparator.comparing(NetUtil::toAddressString)).toList();
    synchronized (group) {
      if (!closed && !sorted.equals(addresses)) {
        boolean isChange = !awaited;
        awaited = false;
        addresses = sorted;
        updateServers();
        group.muster();
        if (isChange) {
          log.better("has new addresses, " + sorted.size() + " in all");
        }
      }
    }
  }

  @Override
  public void onFailure(String cause) {
    synchronized (group) {
      if (!closed) {
        log.fault(addresses.isEmpty() ? cause : cause + ", so its last addresses stay in use");
      }
      if (awaited) {
        awaited = false;
        group.muster();
      }
    }
  }

  /** A request has waited in vain for a first lookup, which may be this one. */
  void onLookupTimedOut() {
    if (awaited) {
      log.fault("its name was not resolved within timeouts.connect");
    }
  }

  private void updateServers() {
    List<InetAddress> own = addresses.stream().filter(Inet4Address.class::isInstance).toList();
    List<InetAddress> spare = new ArrayList<>(addresses);
    if (own.isEmpty()) {
      own = addresses;
    }
    spare.removeAll(own);
    Map<InetAddress, UpstreamServer> kept = new LinkedHashMap<>();
    for (InetAddress address : own) {
      List<InetAddress> ways =
          spare.isEmpty()
              ? List.of(address)
              : List.of(address, spare.get(kept.size() % spare.size()));
      UpstreamServer server = servers.get(address);
      if (server == null) {
        server = new UpstreamServer(upstream, entry, ways, label(address), around);
      }
      server.configure(upstream, entry, ways, tls);
      updateCheck(server);
      kept.put(address, server);
    }
    servers.forEach(
        (address, server) -> {
          if (!kept.containsKey(address)) {
            retire(server);
          }
        });
    servers = kept;
  }

  private String label(InetAddress address) {
    if (fixed != null) {
      return "";
    }
    return entry.secret() ? "#" + ++numbered : NetUtil.toAddressString(address);
  }

  private void updateCheck(UpstreamServer server) {
    Upstream.HealthCheckSettings health = upstream.health();
    boolean http2 = upstream.protocol() == Upstream.HttpVersionChoice.HTTP2;
    HealthCheck check = checks.get(server);
    if (check != null && check.follows(health, http2)) {
      return;
    }
    stopCheck(server);
    if (health != null) {
      checks.put(server, HealthCheck.start(around, group, server, health, http2));
    } else if (!server.health.isHealthy()) {
      server.health.recover(around.clock().nanos(), upstream.slowStart());
      server.log().better("is in service again, as it has no health check now");
      server.log().changed("healthy", "it has no health check now");
    }
  }

  private void retire(UpstreamServer server) {
    stopCheck(server);
    server.connections().retire();
  }

  private void stopCheck(UpstreamServer server) {
    HealthCheck check = checks.remove(server);
    if (check != null) {
      check.stop();
    }
  }

  private void stopLookup() {
    if (lookup != null) {
      lookup.stop();
    }
  }
}
