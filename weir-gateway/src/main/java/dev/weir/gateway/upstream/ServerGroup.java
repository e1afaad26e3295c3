package dev.weir.gateway.upstream;

import dev.weir.gateway.loop.Loop;
import dev.weir.policy.Upstream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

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

  /** How many more servers a request may try after its first. */
  public int maxRetries() {
    return Math.min(1, servers.size() - 1);
  }

  /** A server for a new request, or null if there is none. */
  public @Nullable Lease lease(Loop loop) {
    return new Lease(pick(), loop, null);
  }

  /** A server that this request has not tried, or null if there is none or it may not retry. */
  public @Nullable Lease retry(Loop loop, Lease failed) {
    if (failed.failed != null || maxRetries() == 0) {
      return null;
    }
    int next = (servers.indexOf(failed.server) + 1) % servers.size();
    return new Lease(servers.get(next), loop, failed);
  }

  private Server pick() {
    int count = servers.size();
    return servers.get(count == 1 ? 0 : Math.floorMod(turn.getAndIncrement(), count));
  }
}
