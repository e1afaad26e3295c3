package dev.weir.gateway.listen;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http1.Http1ClientConnection;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.ServerSettings.Endpoint;
import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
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
  private final WorkerEventLoopGroup loops;
  private final ListeningPortContext port;
  private final AtomicInteger open = new AtomicInteger();
  private final boolean http1Only;
  private final Map<ListenerKey, BoundListener> bound = new LinkedHashMap<>();

  /** Only an address with port 0 can stand in a policy more than once. */
  private record ListenerKey(Endpoint address, int occurrence) {}

  /** A listening socket, with the connections that came through it. */
  private static final class BoundListener {
    final Set<Channel> connections = ConcurrentHashMap.newKeySet();
    volatile boolean draining;
    volatile CompiledListener entrance;
    @Nullable Channel socket;

    BoundListener(CompiledListener entrance) {
      this.entrance = entrance;
    }

    void drain() {
      draining = true;
      requireNonNull(socket).close().awaitUninterruptibly();
      connections.forEach(
          channel ->
              channel.pipeline().fireUserEventTriggered(ListeningPortContext.DrainEvent.DRAIN));
    }
  }

  /** With {@code http1Only}, a connection is HTTP/1 from its start, whatever its entrance. */
  public Listeners(WorkerEventLoopGroup loops, ListeningPortContext port, boolean http1Only) {
    this.loops = loops;
    this.port = port;
    this.http1Only = http1Only;
  }

  /**
   * Listens on these addresses too. One that is no longer wanted goes first only if it holds the
   * port of a new one. Those that are bound already stay as they are until {@link #keepOnly}.
   */
  public synchronized void add(List<CompiledListener> entrances) throws IOException {
    Map<ListenerKey, CompiledListener> wanted = keyed(entrances);
    for (Map.Entry<ListenerKey, CompiledListener> entry : wanted.entrySet()) {
      Endpoint endpoint = entry.getKey().address();
      if (!bound.containsKey(entry.getKey())) {
        if (endpoint.port() != 0) {
          drop(old -> old.address().port() == endpoint.port() && !wanted.containsKey(old));
        }
        try {
          bound.put(entry.getKey(), bind(entry.getValue()));
        } catch (IOException e) {
          String address = NetUtil.toSocketAddressString(endpoint.host(), endpoint.port());
          throw new IOException("cannot listen on " + address + ": " + cause(e), e);
        }
      }
    }
  }

  /**
   * Gives new connections these settings, and stops listening on every other address, whose
   * connections close when their requests end.
   */
  public synchronized void keepOnly(List<CompiledListener> entrances) {
    Map<ListenerKey, CompiledListener> wanted = keyed(entrances);
    drop(old -> !wanted.containsKey(old));
    bound.forEach((key, listener) -> listener.entrance = requireNonNull(wanted.get(key)));
  }

  private static Map<ListenerKey, CompiledListener> keyed(List<CompiledListener> entrances) {
    Map<ListenerKey, CompiledListener> keyed = new LinkedHashMap<>();
    Map<Endpoint, Integer> counts = new HashMap<>();
    for (CompiledListener entrance : entrances) {
      Endpoint address = entrance.settings.address();
      keyed.put(new ListenerKey(address, counts.merge(address, 1, Integer::sum)), entrance);
    }
    return keyed;
  }

  private void drop(Predicate<ListenerKey> unwanted) {
    for (ListenerKey key : List.copyOf(bound.keySet())) {
      if (unwanted.test(key)) {
        requireNonNull(bound.remove(key)).drain();
      }
    }
  }

  /** The listeners in use, with the ports that were really given. */
  public synchronized List<ServerSettings.ListenerSettings> inUse() {
    List<ServerSettings.ListenerSettings> listeners = new ArrayList<>();
    for (BoundListener got : bound.values()) {
      ServerSettings.ListenerSettings asked = got.entrance.settings;
      InetSocketAddress local = (InetSocketAddress) requireNonNull(got.socket).localAddress();
      Endpoint address = new Endpoint(asked.address().host(), local.getPort());
      listeners.add(
          new ServerSettings.ListenerSettings(address, asked.tls(), asked.proxyProtocol()));
    }
    return listeners;
  }

  /** Waits for every connection to close, and says whether they did in time. */
  public boolean awaitNoConnections(Duration patience) throws InterruptedException {
    long start = System.nanoTime();
    while (open.get() > 0 && System.nanoTime() - start < patience.toNanos()) {
      Thread.sleep(10);
    }
    return open.get() == 0;
  }

  private BoundListener bind(CompiledListener entrance) throws IOException {
    BoundListener listener = new BoundListener(entrance);
    Endpoint endpoint = entrance.settings.address();
    InetSocketAddress address =
        new InetSocketAddress(InetAddress.getByName(endpoint.host()), endpoint.port());
    listener.socket = loops.listen(address, (loop, channel) -> accept(listener, loop, channel));
    return listener;
  }

  private void accept(BoundListener listener, WorkerEventLoop loop, Channel channel) {
    if (!(channel.remoteAddress() instanceof InetSocketAddress remote)) {
      channel.close();
      return;
    }
    open.incrementAndGet();
    listener.connections.add(channel);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              listener.connections.remove(channel);
              open.decrementAndGet();
            });
    CompiledListener entrance = listener.entrance;
    RemotePeer peer = RemotePeer.of(remote, false);
    if (!entrance.admits(peer.address())) {
      channel.close();
      return;
    }
    if (http1Only) {
      Http1ClientConnection connection = new Http1ClientConnection(loop, port, peer);
      channel.pipeline().addLast(connection);
      if (!loop.budget().admitConnection(channel, peer.address())) {
        if (loop.budget().canLinger()) {
          connection.reject();
        } else {
          channel.close();
        }
      }
    } else {
      new ProtocolDetector(channel, loop, port, entrance, peer).install();
    }
    if (listener.draining) {
      channel.pipeline().fireUserEventTriggered(ListeningPortContext.DrainEvent.DRAIN);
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
