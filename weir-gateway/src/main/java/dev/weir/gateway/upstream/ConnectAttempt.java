package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.tls.HandshakeFailures;
import dev.weir.gateway.tls.TlsCloseHandler;
import dev.weir.gateway.tls.UpstreamTls;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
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
final class ConnectAttempt {
  /**
   * Where and how to connect.
   *
   * @param addresses tried in turn
   * @param tls null for {@code http://}
   * @param faults receives why a connection failed
   */
  record ConnectTarget(
      Upstream.Url url,
      List<InetAddress> addresses,
      @Nullable UpstreamTls tls,
      TlsCompatibilityMode tlsFallback,
      Consumer<String> faults) {}

  /** Receives one of these, on the loop, unless the attempt is cancelled. */
  interface ConnectListener {
    /** The channel is ready for a protocol's handlers. */
    void onConnected(Channel channel);

    /** Only {@link ProblemResponse#UNREACHABLE} is the server's fault. */
    void onFailed(ProblemResponse why);

    /** A step has thrown, perhaps {@link #onConnected} itself. */
    void onError(Throwable cause);
  }

  private final WorkerEventLoopGroup loops;
  private final WorkerEventLoop loop;
  private final ConnectTarget target;
  private final boolean http2;

  /** Null once it is cancelled, so that Netty's late callbacks keep no request alive. */
  private @Nullable ConnectListener listener;

  private @Nullable Channel channel;
  private @Nullable Throwable firstCause;
  private boolean compatibleTls;
  private boolean over;

  ConnectAttempt(
      WorkerEventLoopGroup loops,
      WorkerEventLoop loop,
      ConnectTarget target,
      boolean http2,
      ConnectListener listener) {
    this.loops = loops;
    this.loop = loop;
    this.target = target;
    this.http2 = http2;
    this.listener = listener;
  }

  void start() {
    compatibleTls = target.tlsFallback().isNeeded(loop.now());
    step(() -> connect(0));
  }

  /** Netty only logs what a listener throws, which would leave the request to its timeout. */
  private void step(Runnable step) {
    UnexpectedErrorLog.run(
        step,
        cause -> {
          over = true;
          closeChannel();
          if (listener != null) {
            listener.onError(cause);
          }
        });
  }

  /** Gives up, unless the listener has been told already. */
  void cancel() {
    if (!over) {
      over = true;
      listener = null;
      closeChannel();
    }
  }

  private void closeChannel() {
    if (channel != null && channel.isRegistered()) {
      channel.close();
    }
  }

  private void connect(int index) {
    InetSocketAddress address =
        new InetSocketAddress(target.addresses().get(index), target.url().port());
    ChannelFuture connecting = loops.connect(loop, address);
    channel = connecting.channel();
    connecting.addListener(
        result -> {
          if (result.isSuccess()) {
            step(() -> onSocket(index, connecting.channel()));
          } else {
            // A socket that could not even be made reports on a thread of Netty's own.
            loop.execute(() -> step(() -> onRefused(index, result.cause())));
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
    String shortage = ConnectionErrors.shortageOf(cause);
    if (shortage != null) {
      fail(shortage, ProblemResponse.OVERLOADED);
    } else if (index + 1 < target.addresses().size()) {
      connect(index + 1);
    } else {
      fail(ConnectionErrors.ofSocket(firstCause), ProblemResponse.UNREACHABLE);
    }
  }

  private void onSocket(int index, Channel socket) {
    UpstreamTls tls = target.tls();
    if (tls == null || over) {
      succeed(socket);
      return;
    }
    SslHandler handler =
        tls.newHandler(
            socket.alloc(), target.url().host(), target.url().port(), http2, compatibleTls);
    handler
        .handshakeFuture()
        .addListener(result -> step(() -> onHandshake(index, socket, handler)));
    socket
        .pipeline()
        .addLast(handler, TlsCloseHandler.HANDLER, new LateErrorHandler(target.faults()));
  }

  private void onHandshake(int index, Channel socket, SslHandler handler) {
    Throwable failure = handler.handshakeFuture().cause();
    if (over) {
      return;
    }
    if (failure != null && !compatibleTls && HandshakeFailures.mayBeForAlgorithms(failure)) {
      compatibleTls = true;
      closeChannel();
      connect(index);
    } else if (failure != null) {
      fail(HandshakeFailures.ofServer(failure), ProblemResponse.UNREACHABLE);
    } else if (http2 && !ApplicationProtocolNames.HTTP_2.equals(handler.applicationProtocol())) {
      fail(ConnectionErrors.NO_HTTP2, ProblemResponse.UNREACHABLE);
    } else {
      if (compatibleTls && !target.tlsFallback().isNeeded(loop.nanos())) {
        target.tlsFallback().onNeeded(loop.now());
      }
      succeed(socket);
    }
  }

  private void succeed(Channel socket) {
    if (!over) {
      over = true;
      loop.nanos();
      requireNonNull(listener).onConnected(socket);
    }
  }

  private void fail(String cause, ProblemResponse why) {
    if (!over) {
      over = true;
      closeChannel();
      loop.nanos();
      target.faults().accept(cause);
      requireNonNull(listener).onFailed(why);
    }
  }

  /** In TLS 1.3 a server turns a client down only after the client's handshake has ended. */
  private static final class LateErrorHandler extends ChannelInboundHandlerAdapter {
    private final Consumer<String> faults;

    LateErrorHandler(Consumer<String> faults) {
      this.faults = faults;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      // With no protocol behind this yet, the handshake reports the fault.
      if (context.pipeline().last() != this) {
        if (cause instanceof SSLException) {
          faults.accept(HandshakeFailures.ofServer(cause));
        }
        context.fireExceptionCaught(cause);
      }
    }
  }
}
