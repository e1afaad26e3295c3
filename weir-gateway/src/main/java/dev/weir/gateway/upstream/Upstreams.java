package dev.weir.gateway.upstream;

import dev.weir.event.Events;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.tls.Certificates;
import dev.weir.gateway.tls.ClientTls;
import dev.weir.overload.Gate;
import dev.weir.policy.Upstream;
import dev.weir.time.Clock;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The live side of a policy's upstreams. State follows an upstream's name and a server's URL. */
public final class Upstreams {
  private final Surroundings around;
  private final Certificates certificates;
  private volatile Map<String, ServerGroup> groups = Map.of();

  /** Health checks and name lookups run on {@code chores}, which must be NIO, and end with it. */
  public Upstreams(
      Loops traffic, Loops chores, Certificates certificates, Clock clock, Events events) {
    this.around = new Surroundings(traffic, chores, new Stagger(), clock, events);
    this.certificates = certificates;
  }

  /** Each upstream by name. It may read files, and if that fails nothing has changed. */
  public synchronized Map<String, ServerGroup> apply(Collection<Upstream> upstreams) {
    Map<String, ClientTls> tls = new HashMap<>();
    for (Upstream upstream : upstreams) {
      if (upstream.isSecure()) {
        tls.put(upstream.name(), ClientTls.of(upstream.tls(), certificates));
      }
    }
    Map<String, ServerGroup> gone = new HashMap<>(groups);
    Map<String, ServerGroup> kept = new HashMap<>();
    for (Upstream upstream : upstreams) {
      ServerGroup group = gone.remove(upstream.name());
      if (group == null) {
        group = new ServerGroup(upstream, around);
      }
      group.configure(upstream, tls.get(upstream.name()));
      kept.put(upstream.name(), group);
    }
    gone.values().forEach(ServerGroup::close);
    groups = Map.copyOf(kept);
    return groups;
  }

  /** Lets each upstream's {@code load} cut its gate, once the policy's plan has made the gates. */
  public synchronized void watchLoad(Map<String, Gate> gates) {
    groups.forEach((name, group) -> group.watchLoad(gates.get(name)));
  }

  /** The metrics of every upstream and server, as of now. */
  public List<MetricSnapshot> snapshots() {
    return UpstreamMetrics.of(groups, around.clock().nanos());
  }
}
