package dev.weir.gateway.upstream;

import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.stream.ServerStream;
import dev.weir.policy.Upstream;
import io.netty.util.NetUtil;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One server, with a pool of connections for each loop. */
public final class Server {
  private final Upstream.Server address;
  private final String authority;
  private final Loops loops;
  private final Executor resolver;
  private final @Nullable Pool[] pools;

  Server(Upstream.Server address, Loops loops, Executor resolver) {
    this.address = address;
    this.authority = NetUtil.toSocketAddressString(address.host(), address.port());
    this.loops = loops;
    this.resolver = resolver;
    this.pools = new Pool[loops.count()];
  }

  /** The host and port, as a {@code Host} header spells them. */
  public String authority() {
    return authority;
  }

  /**
   * A connection that is open already, or null.
   *
   * @param repeatable whether the request could be sent again if the server closes just then
   */
  public @Nullable ServerStream reuse(Loop loop, boolean repeatable) {
    return pool(loop).take(loop.now(), repeatable);
  }

  /** Opens a connection. {@code done} gets it, or null, in a later step on the loop. */
  public Dial dial(Loop loop, Consumer<@Nullable ServerStream> done) {
    Dial dial = new Dial(loops, loop, pool(loop), address.port(), done);
    dial.start(address.host(), resolver);
    return dial;
  }

  private Pool pool(Loop loop) {
    Pool pool = pools[loop.index()];
    if (pool == null) {
      pool = new Pool();
      pools[loop.index()] = pool;
    }
    return pool;
  }
}
