package dev.weir.gateway.upstream;

import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.tls.ClientTls;
import dev.weir.gateway.tls.TlsEnd;
import dev.weir.policy.Upstream;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A connection being opened, up to the end of any TLS handshake. It has no time limit. */
final class Dial {
  /**
   * Where and how to connect.
   *
   * @param addresses tried in turn
   * @param tls null for {@code http://}
   * @param faults hears why a connection failed
   */
  record Target(
      Upstream.Url url,
      List<InetAddress> addresses,
      @Nullable ClientTls tls,
      Consumer<String> faults) {}

  /** Hears one of these, on the loop, unless the dial is cancelled. */
  interface Listener {
    /** The channel is ready for a protocol's handlers. */
    void onConnected(Channel channel);

    void onFailed();
  }

  private final Loops loops;
  private final Loop loop;
  private final Target target;
  private final boolean http2;
  private final Listener listener;
  private @Nullable Channel channel;
  private @Nullable Throwable firstCause;
  private boolean over;

  Dial(Loops loops, Loop loop, Target target, boolean http2, Listener listener) {
    this.loops = loops;
    this.loop = loop;
    this.target = target;
    this.http2 = http2;
    this.listener = listener;
  }

  void start() {
    connect(0);
  }

  /** Gives up, unless the listener has been told already. */
  void cancel() {
    if (!over && channel != null && channel.isRegistered()) {
      over = true;
      channel.close();
    }
    over = true;
  }

  private void connect(int index) {
    InetSocketAddress address =
        new InetSocketAddress(target.addresses().get(index), target.url().port());
    ChannelFuture connecting = loops.connect(loop, address);
    channel = connecting.channel();
    connecting.addListener(
        result -> {
          if (result.isSuccess()) {
            onSocket(connecting.channel());
          } else {
            // A socket that could not even be made reports on a thread of Netty's own.
            loop.execute(() -> onRefused(index, result.cause()));
          }
        });
  }

  private void onRefused(int index, Throwable cause) {
    if (over) {
      return;
    }
    if (firstCause == null) {
      firstCause = cause;
    }
    if (index + 1 < target.addresses().size()) {
      connect(index + 1);
    } else {
      fail(Faults.ofSocket(firstCause));
    }
  }

  private void onSocket(Channel socket) {
    ClientTls tls = target.tls();
    if (tls == null || over) {
      succeed(socket);
      return;
    }
    SslHandler handler =
        tls.newHandler(socket.alloc(), target.url().host(), target.url().port(), http2);
    handler
        .handshakeFuture()
        .addListener(
            result -> {
              if (!result.isSuccess()) {
                fail(Faults.ofTls(result.cause()));
              } else if (http2
                  && !ApplicationProtocolNames.HTTP_2.equals(handler.applicationProtocol())) {
                fail(Faults.NO_HTTP2);
              } else {
                succeed(socket);
              }
            });
    socket.pipeline().addLast(handler, TlsEnd.HANDLER, new LateFaults(target.faults()));
  }

  private void succeed(Channel socket) {
    if (!over) {
      over = true;
      loop.nanos();
      listener.onConnected(socket);
    }
  }

  private void fail(String cause) {
    if (!over) {
      cancel();
      loop.nanos();
      target.faults().accept(cause);
      listener.onFailed();
    }
  }

  /** In TLS 1.3 a server turns a client down only after the client's handshake has ended. */
  private static final class LateFaults extends ChannelInboundHandlerAdapter {
    private final Consumer<String> faults;

    LateFaults(Consumer<String> faults) {
      this.faults = faults;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      // With no protocol behind this yet, the handshake reports the fault.
      if (context.pipeline().last() != this) {
        if (cause instanceof SSLException) {
          faults.accept(Faults.ofTls(cause));
        }
        context.fireExceptionCaught(cause);
      }
    }
  }
}
