package dev.weir.gateway.upstream;

import dev.weir.policy.Upstream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** An upstream's servers, which take requests in turn. */
public final class ServerGroup {
  private final Upstream upstream;
  private final List<Server> servers;
  private final AtomicInteger turn = new AtomicInteger();

  ServerGroup(Upstream upstream, List<Server> servers) {
    this.upstream = upstream;
    this.servers = servers;
  }

  public Upstream.Timeouts timeouts() {
    return upstream.timeouts();
  }

  public Server pick() {
    int count = servers.size();
    return servers.get(count == 1 ? 0 : Math.floorMod(turn.getAndIncrement(), count));
  }
}
