package dev.weir.gateway.listen;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.gateway.budget.ConnectionMemoryEstimator;
import dev.weir.gateway.budget.ResourceHolder;
import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http1.Http1ClientConnection;
import dev.weir.gateway.http2.Http2ClientConnection;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.tls.HandshakeFailures;
import dev.weir.gateway.tls.ListenerTls;
import dev.weir.gateway.tls.TlsCloseHandler;
import dev.weir.gateway.transport.BatchedFlush;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.request.IpAddress;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol.AddressFamily;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * A client's connection until its protocol is known: the PROXY header, then a TLS handshake or a
 * look at the first bytes, all within the time for a request's headers. It then gives up its place
 * in the pipeline, so requests never pass through it.
 */
final class ProtocolDetector extends ChannelInboundHandlerAdapter implements ResourceHolder {
  /** How long a client is waited for by a listener that is draining or full. */
  private static final long HURRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final byte TLS_HANDSHAKE_RECORD = 22;

  /** As much of HTTP/2's preface as no HTTP/1 request starts with. */
  private static final byte[] PREFACE = "PRI * HTTP/2".getBytes(US_ASCII);

  private enum DetectionStage {
    PROXY_HEADER,
    FIRST_BYTES,
    HANDSHAKE,
    CLOSED
  }

  private final WorkerEventLoop loop;
  private final ListeningPortContext port;
  private final CompiledListener entrance;
  private final Channel channel;
  private final Deadline deadline;
  private final long acceptedAt;
  private long dueNanos;
  private boolean tooMany;
  private RemotePeer peer;
  private int matched;
  private DetectionStage stage;
  private boolean draining;

  ProtocolDetector(
      Channel channel,
      WorkerEventLoop loop,
      ListeningPortContext port,
      CompiledListener entrance,
      RemotePeer peer) {
    this.channel = channel;
    this.loop = loop;
    this.port = port;
    this.entrance = entrance;
    this.peer = peer;
    acceptedAt = loop.now();
    stage =
        entrance.settings.proxyProtocol()
            ? DetectionStage.PROXY_HEADER
            : DetectionStage.FIRST_BYTES;
    dueNanos = acceptedAt + port.serving().timeouts().headers().toNanos();
    deadline = loop.deadline(this::onDeadline);
  }

  void install() {
    deadline.set(dueNanos);
    if (stage == DetectionStage.PROXY_HEADER) {
      channel.pipeline().addLast(new HAProxyMessageDecoder());
    }
    channel.pipeline().addLast(this);
    loop.budget().track(channel, this);
    if (stage == DetectionStage.FIRST_BYTES) {
      admit();
    }
  }

  /** Comes once the client's address is known. */
  private void admit() {
    tooMany = !loop.budget().admitConnection(channel, peer.address());
    if (tooMany && loop.budget().canLinger()) {
      dueNanos = Math.min(dueNanos, loop.now() + HURRY_NANOS);
      deadline.set(dueNanos);
    } else if (tooMany) {
      close();
    }
  }

  @Override
  public IpAddress client() {
    return peer.address();
  }

  /** A handshake may gather a large hello, out of this handler's sight. */
  @Override
  public long heldBytes() {
    boolean secure = stage == DetectionStage.HANDSHAKE;
    return ConnectionMemoryEstimator.fixedBytes(secure)
        + (secure ? ListenerTls.MAX_HELLO_BYTES : 0L);
  }

  @Override
  public int heldSockets() {
    return 1;
  }

  @Override
  public long idleSince() {
    return acceptedAt;
  }

  @Override
  public void evict() {
    close();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    loop.nanos();
    loop.budget().beforeRead(0);
    if (stage == DetectionStage.FIRST_BYTES) {
      onFirstBytes((ByteBuf) message);
    } else if (stage == DetectionStage.HANDSHAKE) {
      onHandshake();
      context.fireChannelRead(message);
    } else {
      if (stage == DetectionStage.PROXY_HEADER && message instanceof HAProxyMessage header) {
        onProxyHeader(header);
      }
      ReferenceCountUtil.release(message);
    }
  }

  private void onProxyHeader(HAProxyMessage header) {
    AddressFamily family = header.proxiedProtocol().addressFamily();
    if (header.command() == HAProxyCommand.PROXY
        && (family == AddressFamily.AF_IPv4 || family == AddressFamily.AF_IPv6)
        && entrance.believes(peer.address())) {
      IpAddress source = IpAddress.parse(header.sourceAddress());
      peer = new RemotePeer(source, source.toString(), false);
    }
    stage = DetectionStage.FIRST_BYTES;
    admit();
  }

  private void onFirstBytes(ByteBuf bytes) {
    ListenerTls tls = entrance.tls;
    if (tls == null) {
      sniff(bytes);
    } else if (!bytes.isReadable()) {
      bytes.release();
    } else {
      if (bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE_RECORD) {
        stage = DetectionStage.HANDSHAKE;
        loop.budget().add(heldBytes());
        deadline.set(dueNanos);
        BatchedFlush.addNext(channel.pipeline(), TlsCloseHandler.HANDLER);
        BatchedFlush.addNext(channel.pipeline(), tls.newHandler(channel.alloc()));
      } else {
        handOver(new PlainHttpOnTlsPortService(port), false);
      }
      channel.pipeline().fireChannelRead(bytes);
    }
  }

  /** Bytes that leave the matter open are the preface's own, so only their number is kept. */
  private void sniff(ByteBuf bytes) {
    int earlier = matched;
    int at = bytes.readerIndex();
    while (matched < PREFACE.length
        && at < bytes.writerIndex()
        && bytes.getByte(at) == PREFACE[matched]) {
      matched++;
      at++;
    }
    if (matched < PREFACE.length && at == bytes.writerIndex()) {
      bytes.release();
      return;
    }
    handOver(port, matched == PREFACE.length);
    if (earlier > 0) {
      channel.pipeline().fireChannelRead(Unpooled.copiedBuffer(PREFACE, 0, earlier));
    }
    channel.pipeline().fireChannelRead(bytes);
  }

  private void onHandshake() {
    peer = new RemotePeer(peer.address(), peer.text(), true);
    String agreed = channel.pipeline().get(SslHandler.class).applicationProtocol();
    handOver(port, ApplicationProtocolNames.HTTP_2.equals(agreed));
  }

  private void handOver(ListeningPortContext served, boolean http2) {
    ChannelPipeline pipeline = channel.pipeline();
    if (http2) {
      Http2ClientConnection connection =
          Http2ClientConnection.install(pipeline, loop, served, peer);
      if (tooMany) {
        connection.reject();
      }
    } else {
      Http1ClientConnection connection = new Http1ClientConnection(loop, served, peer);
      pipeline.addLast(connection);
      if (tooMany) {
        connection.reject();
      }
    }
    pipeline.remove(this);
    if (draining) {
      pipeline.fireUserEventTriggered(ListeningPortContext.DrainEvent.DRAIN);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    loop.nanos();
    if (event == ListeningPortContext.DrainEvent.DRAIN) {
      draining = true;
      if (stage != DetectionStage.HANDSHAKE) {
        deadline.set(Math.min(dueNanos, loop.now() + HURRY_NANOS));
      }
    } else if (stage == DetectionStage.HANDSHAKE && event == SslHandshakeCompletionEvent.SUCCESS) {
      onHandshake();
    } else if (event instanceof SslHandshakeCompletionEvent end && !end.isSuccess()) {
      failHandshake(HandshakeFailures.ofClient(end.cause()));
    }
  }

  /** Logs the first cause. The TLS handler closes the connection itself, after its alert. */
  private void failHandshake(String cause) {
    if (stage == DetectionStage.HANDSHAKE) {
      stage = DetectionStage.CLOSED;
      entrance.onHandshakeFailed(peer.address(), cause, loop.nanos());
    }
  }

  private void onDeadline() {
    failHandshake("it did not finish within timeouts.headers");
    close();
  }

  /** Whatever fails this early is the client's doing, and anyone can make it happen at will. */
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    UnexpectedErrorLog.escalateOutOfMemory(cause);
    if (stage == DetectionStage.PROXY_HEADER && !(cause instanceof IOException)) {
      entrance.warnOnce(peer.address(), "did not start with a valid PROXY header");
    } else {
      failHandshake(HandshakeFailures.ofClient(cause));
    }
    close();
  }

  private void close() {
    stage = DetectionStage.CLOSED;
    channel.close();
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    deadline.cancel();
  }
}
