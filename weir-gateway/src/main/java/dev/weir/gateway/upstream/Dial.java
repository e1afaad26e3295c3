package dev.weir.gateway.upstream;

import dev.weir.gateway.http1.Http1Client;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.stream.ServerStream;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection being opened: the name is resolved off the loop, and each address tried in turn. */
public final class Dial {
  private final Loops loops;
  private final Loop loop;
  private final Pool pool;
  private final int port;
  private final Consumer<@Nullable ServerStream> done;
  private @Nullable Channel channel;
  private volatile boolean cancelled;

  Dial(Loops loops, Loop loop, Pool pool, int port, Consumer<@Nullable ServerStream> done) {
    this.loops = loops;
    this.loop = loop;
    this.pool = pool;
    this.port = port;
    this.done = done;
  }

  /** Gives up; nothing more is reported. */
  public void cancel() {
    cancelled = true;
    if (channel != null) {
      channel.close();
    }
  }

  void start(String host, Executor resolver) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    if (literal != null) {
      loop.execute(() -> connect(List.of(literal).iterator()));
    } else {
      resolver.execute(
          () -> {
            List<InetAddress> addresses = cancelled ? List.of() : resolve(host);
            loop.execute(() -> connect(addresses.iterator()));
          });
    }
  }

  private static List<InetAddress> resolve(String host) {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      return List.of();
    }
  }

  private void connect(Iterator<InetAddress> addresses) {
    if (cancelled) {
      return;
    }
    if (!addresses.hasNext()) {
      loop.nanos();
      done.accept(null);
      return;
    }
    ChannelFuture connecting = loops.connect(loop, new InetSocketAddress(addresses.next(), port));
    channel = connecting.channel();
    connecting.addListener(
        result -> {
          if (result.isSuccess() && !cancelled) {
            loop.nanos();
            Http1Client connection = new Http1Client(loop, pool);
            connecting.channel().pipeline().addLast(connection);
            done.accept(connection);
          } else {
            loop.execute(() -> connect(addresses));
          }
        });
  }
}
