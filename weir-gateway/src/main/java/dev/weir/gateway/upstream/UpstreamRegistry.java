package dev.weir.gateway.upstream;

import dev.weir.event.EventBus;
import dev.weir.gateway.tls.CertificateLoader;
import dev.weir.gateway.tls.UpstreamTls;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.gateway.upstream.discovery.ServiceRegistryReader;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.policy.Upstream;
import dev.weir.reload.ReloadTransaction;
import dev.weir.time.Clock;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The live side of a policy's upstreams. State follows an upstream's name and a server's URL. */
public final class UpstreamRegistry {
  private final UpstreamDependencies around;
  private final CertificateLoader certificates;
  private volatile Map<String, ServerGroup> groups = Map.of();
  private volatile boolean started;

  /** Health checks and name lookups run on {@code chores}, which must be NIO, and end with it. */
  public UpstreamRegistry(
      WorkerEventLoopGroup traffic,
      WorkerEventLoopGroup chores,
      CertificateLoader certificates,
      Clock clock,
      EventBus events) {
    this.around =
        new UpstreamDependencies(traffic, chores, new HealthCheckStagger(), clock, events);
    this.certificates = certificates;
  }

  /** Each upstream by name, ready to serve once the reload is committed. It may read files. */
  public synchronized Map<String, ServerGroup> prepare(
      Collection<Upstream> upstreams, @Nullable Path stateDir, ReloadTransaction reload)
      throws IOException {
    Map<String, ServerGroup> gone = new HashMap<>(groups);
    Map<String, ServerGroup> kept = new HashMap<>();
    for (Upstream upstream : upstreams) {
      UpstreamTls tls = upstream.isSecure() ? UpstreamTls.of(upstream.tls(), certificates) : null;
      ServerGroup old = gone.remove(upstream.name());
      ServerGroup group = old == null ? new ServerGroup(upstream, around) : old;
      ServiceRegistryReader registry =
          upstream.discovery() == null ? null : new ServiceRegistryReader(upstream.discovery());
      reload.onCommit(() -> group.configure(upstream, tls, registry, stateDir));
      kept.put(upstream.name(), group);
    }
    Map<String, ServerGroup> next = Map.copyOf(kept);
    reload.onCommit(() -> groups = next);
    reload.onCommit(() -> gone.values().forEach(ServerGroup::close));
    return next;
  }

  /**
   * Lets each upstream's {@code load} cut its gate, once the compiled policy has made the gates.
   */
  public synchronized void watchLoad(Map<String, ConcurrencyGate> gates) {
    groups.forEach((name, group) -> group.watchLoad(gates.get(name)));
  }

  /** False until every registry has been tried once. After that no reload makes it false again. */
  public boolean hasStarted() {
    if (!started && groups.values().stream().noneMatch(ServerGroup::awaitsRegistry)) {
      started = true;
    }
    return started;
  }

  /** Ends the threads that poll registries. All else ends with its loops. */
  public void close() {
    groups.values().forEach(ServerGroup::stopDiscovery);
  }

  /** The metrics of every upstream and server, as of now. */
  public List<MetricSnapshot> snapshots() {
    return UpstreamMetrics.of(groups, around.clock().nanos());
  }
}
