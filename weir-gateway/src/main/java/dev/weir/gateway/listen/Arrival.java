package dev.weir.gateway.listen;

import dev.weir.gateway.http1.Http1Server;
import dev.weir.gateway.loop.Deadline;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Port;
import dev.weir.gateway.tls.ServerTls;
import dev.weir.gateway.tls.TlsEnd;
import dev.weir.request.Address;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol.AddressFamily;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A caller's connection until its protocol is known: the PROXY header, then a TLS handshake or a
 * look at the first bytes, all within the time for a request's headers. It then gives up its place
 * in the pipeline, so requests never pass through it.
 */
final class Arrival extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Arrival.class);

  /** How long a draining listener waits for a caller who has not spoken yet. */
  private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final byte TLS_HANDSHAKE_RECORD = 22;

  private enum Stage {
    PROXY_HEADER,
    FIRST_BYTES,
    HANDSHAKE,
    CLOSED
  }

  private final Loop loop;
  private final Port port;
  private final Entrance entrance;
  private final Channel channel;
  private final Deadline deadline;
  private final long dueNanos;
  private Peer peer;
  private Stage stage;
  private boolean draining;

  private Arrival(Channel channel, Loop loop, Port port, Entrance entrance, Peer peer) {
    this.channel = channel;
    this.loop = loop;
    this.port = port;
    this.entrance = entrance;
    this.peer = peer;
    stage = entrance.settings.proxyProtocol() ? Stage.PROXY_HEADER : Stage.FIRST_BYTES;
    dueNanos = loop.now() + port.serving().timeouts().headers().toNanos();
    deadline = loop.deadline(this::close);
    deadline.set(dueNanos);
  }

  static void install(Channel channel, Loop loop, Port port, Entrance entrance, Peer peer) {
    if (entrance.settings.proxyProtocol()) {
      channel.pipeline().addLast(new HAProxyMessageDecoder());
    }
    channel.pipeline().addLast(new Arrival(channel, loop, port, entrance, peer));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    loop.nanos();
    if (stage == Stage.FIRST_BYTES) {
      onFirstBytes((ByteBuf) message);
    } else if (stage == Stage.HANDSHAKE) {
      onHandshake();
      context.fireChannelRead(message);
    } else {
      if (stage == Stage.PROXY_HEADER && message instanceof HAProxyMessage header) {
        onProxyHeader(header);
      }
      ReferenceCountUtil.release(message);
    }
  }

  private void onProxyHeader(HAProxyMessage header) {
    AddressFamily family = header.proxiedProtocol().addressFamily();
    if (header.command() == HAProxyCommand.PROXY
        && (family == AddressFamily.AF_IPv4 || family == AddressFamily.AF_IPv6)) {
      Address source = Address.parse(header.sourceAddress());
      peer = new Peer(source, source.toString(), false);
    }
    stage = Stage.FIRST_BYTES;
  }

  private void onFirstBytes(ByteBuf bytes) {
    ServerTls tls = entrance.tls;
    if (!bytes.isReadable()) {
      bytes.release();
      return;
    }
    if (tls == null) {
      handOver(port, false);
    } else if (bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE_RECORD) {
      stage = Stage.HANDSHAKE;
      deadline.set(dueNanos);
      channel.pipeline().addFirst(tls.newHandler(channel.alloc()), TlsEnd.HANDLER);
    } else {
      handOver(new TlsOnly(port), false);
    }
    channel.pipeline().fireChannelRead(bytes);
  }

  private void onHandshake() {
    peer = new Peer(peer.address(), peer.text(), true);
    handOver(port, false);
  }

  private void handOver(Port served, boolean http2) {
    ChannelPipeline pipeline = channel.pipeline();
    pipeline.addLast(new Http1Server(loop, served, peer));
    pipeline.remove(this);
    if (draining) {
      pipeline.fireUserEventTriggered(Port.Event.DRAIN);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    loop.nanos();
    if (event == Port.Event.DRAIN) {
      draining = true;
      if (stage != Stage.HANDSHAKE) {
        deadline.set(Math.min(dueNanos, loop.now() + DRAIN_NANOS));
      }
    } else if (stage == Stage.HANDSHAKE && event == SslHandshakeCompletionEvent.SUCCESS) {
      onHandshake();
    }
  }

  /** Whatever fails this early is the caller's doing, and anyone can make it happen at will. */
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (stage == Stage.PROXY_HEADER && !(cause instanceof IOException)) {
      entrance.warnOnce(peer.address(), "did not start with a valid PROXY header");
    } else if (stage == Stage.HANDSHAKE) {
      LOG.debug("The TLS handshake with {} failed: {}", peer.text(), cause.getClass().getName());
    }
    close();
  }

  private void close() {
    stage = Stage.CLOSED;
    channel.close();
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    deadline.cancel();
  }
}
