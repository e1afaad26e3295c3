package dev.weir.gateway.upstream;

import dev.weir.gateway.loop.Loops;
import dev.weir.policy.Upstream;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The live side of a policy's upstreams. Connections follow their server through reloads. */
public final class Upstreams implements AutoCloseable {
  private final Loops loops;
  private final ExecutorService resolver =
      Executors.newFixedThreadPool(4, new DefaultThreadFactory("weir-dns", true));
  private Map<Upstream.Server, Server> servers = Map.of();

  public Upstreams(Loops loops) {
    this.loops = loops;
  }

  /** Each upstream by name. Connections to servers that are gone close once they have idled. */
  public Map<String, ServerGroup> apply(Collection<Upstream> upstreams) {
    Map<Upstream.Server, Server> kept = new HashMap<>();
    Map<String, ServerGroup> groups = new HashMap<>();
    for (Upstream upstream : upstreams) {
      List<Server> members =
          upstream.servers().stream().map(at -> kept.computeIfAbsent(at, this::server)).toList();
      groups.put(upstream.name(), new ServerGroup(upstream, members));
    }
    servers = kept;
    return groups;
  }

  private Server server(Upstream.Server address) {
    Server known = servers.get(address);
    return known != null ? known : new Server(address, loops, resolver);
  }

  @Override
  public void close() {
    resolver.shutdownNow();
  }
}
