package dev.weir.gateway.listen;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http1.Http1Server;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Port;
import dev.weir.policy.Serving.Endpoint;
import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The ports of one service. They change with the policy, and no request in progress is dropped. */
public final class Listeners {
  private final Loops loops;
  private final Port port;
  private final AtomicInteger open = new AtomicInteger();
  private final Map<Endpoint, Bound> bound = new LinkedHashMap<>();

  /** A listening socket, with the connections that came through it. */
  private static final class Bound {
    final Set<Channel> connections = ConcurrentHashMap.newKeySet();
    volatile boolean draining;
    @Nullable Channel socket;

    void drain() {
      draining = true;
      requireNonNull(socket).close().awaitUninterruptibly();
      connections.forEach(channel -> channel.pipeline().fireUserEventTriggered(Port.Event.DRAIN));
    }
  }

  public Listeners(Loops loops, Port port) {
    this.loops = loops;
    this.port = port;
  }

  /**
   * Listens on these addresses too. One that is no longer wanted goes first only if it holds the
   * port of a new one.
   */
  public synchronized void add(List<Endpoint> wanted) throws IOException {
    for (Endpoint endpoint : wanted) {
      if (!bound.containsKey(endpoint)) {
        drop(old -> old.port() == endpoint.port() && !wanted.contains(old));
        try {
          bound.put(endpoint, bind(endpoint));
        } catch (IOException e) {
          String address = NetUtil.toSocketAddressString(endpoint.host(), endpoint.port());
          throw new IOException("cannot listen on " + address + ": " + cause(e), e);
        }
      }
    }
  }

  /** Stops listening on every other address; its connections close when their requests end. */
  public synchronized void keepOnly(List<Endpoint> wanted) {
    drop(old -> !wanted.contains(old));
  }

  private void drop(Predicate<Endpoint> unwanted) {
    for (Endpoint endpoint : List.copyOf(bound.keySet())) {
      if (unwanted.test(endpoint)) {
        requireNonNull(bound.remove(endpoint)).drain();
      }
    }
  }

  /** The addresses in use, with the ports that were really given. */
  public synchronized List<Endpoint> addresses() {
    List<Endpoint> addresses = new ArrayList<>();
    bound.forEach(
        (asked, got) -> {
          InetSocketAddress local = (InetSocketAddress) requireNonNull(got.socket).localAddress();
          addresses.add(new Endpoint(asked.host(), local.getPort()));
        });
    return addresses;
  }

  /** Waits for every connection to close, and says whether they did in time. */
  public boolean awaitNoConnections(Duration patience) throws InterruptedException {
    long start = System.nanoTime();
    while (open.get() > 0 && System.nanoTime() - start < patience.toNanos()) {
      Thread.sleep(10);
    }
    return open.get() == 0;
  }

  private Bound bind(Endpoint endpoint) throws IOException {
    Bound listener = new Bound();
    InetSocketAddress address =
        new InetSocketAddress(InetAddress.getByName(endpoint.host()), endpoint.port());
    listener.socket = loops.listen(address, (loop, channel) -> accept(listener, loop, channel));
    return listener;
  }

  private void accept(Bound listener, Loop loop, Channel channel) {
    if (!(channel.remoteAddress() instanceof InetSocketAddress remote)) {
      channel.close();
      return;
    }
    int count = open.incrementAndGet();
    listener.connections.add(channel);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              listener.connections.remove(channel);
              open.decrementAndGet();
            });
    Http1Server connection = new Http1Server(loop, port, Peer.of(remote, false));
    channel.pipeline().addLast(connection);
    if (count > port.serving().maxConnections()) {
      connection.turnAway();
    } else if (listener.draining) {
      channel.pipeline().fireUserEventTriggered(Port.Event.DRAIN);
    }
  }

  /** The system's own words, without the native call that Netty puts before them. */
  private static String cause(IOException failure) {
    if (failure instanceof UnknownHostException) {
      return "no such host";
    }
    return String.valueOf(failure.getMessage()).replaceFirst("^.*\\(\\.\\.\\)[^:]*: ", "");
  }
}
