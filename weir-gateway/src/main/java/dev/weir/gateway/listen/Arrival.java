package dev.weir.gateway.listen;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.gateway.http1.Http1Server;
import dev.weir.gateway.http2.Http2Server;
import dev.weir.gateway.loop.BatchedFlush;
import dev.weir.gateway.loop.Deadline;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Port;
import dev.weir.gateway.tls.ServerTls;
import dev.weir.gateway.tls.TlsEnd;
import dev.weir.request.Address;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A caller's connection until its protocol is known: the PROXY header, then a TLS handshake or a
 * look at the first bytes, all within the time for a request's headers. It then gives up its place
 * in the pipeline, so requests never pass through it.
 */
final class Arrival extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Arrival.class);

  /** How long a caller is waited for by a listener that is draining or full. */
  private static final long HURRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final byte TLS_HANDSHAKE_RECORD = 22;

  /** As much of HTTP/2's preface as no HTTP/1 request starts with. */
  private static final byte[] PREFACE = "PRI * HTTP/2".getBytes(US_ASCII);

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
  private final boolean tooMany;
  private Peer peer;
  private int matched;
  private Stage stage;
  private boolean draining;

  Arrival(Channel channel, Loop loop, Port port, Entrance entrance, Peer peer, boolean tooMany) {
    this.channel = channel;
    this.loop = loop;
    this.port = port;
    this.entrance = entrance;
    this.peer = peer;
    this.tooMany = tooMany;
    stage = entrance.settings.proxyProtocol() ? Stage.PROXY_HEADER : Stage.FIRST_BYTES;
    dueNanos = loop.now() + (tooMany ? HURRY_NANOS : port.serving().timeouts().headers().toNanos());
    deadline = loop.deadline(this::close);
  }

  void install() {
    deadline.set(dueNanos);
    if (stage == Stage.PROXY_HEADER) {
      channel.pipeline().addLast(new HAProxyMessageDecoder());
    }
    channel.pipeline().addLast(this);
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
        && (family == AddressFamily.AF_IPv4 || family == AddressFamily.AF_IPv6)
        && entrance.believes(peer.address())) {
      Address source = Address.parse(header.sourceAddress());
      peer = new Peer(source, source.toString(), false);
    }
    stage = Stage.FIRST_BYTES;
  }

  private void onFirstBytes(ByteBuf bytes) {
    ServerTls tls = entrance.tls;
    if (tls == null) {
      sniff(bytes);
    } else if (!bytes.isReadable()) {
      bytes.release();
    } else {
      if (bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE_RECORD) {
        stage = Stage.HANDSHAKE;
        deadline.set(dueNanos);
        BatchedFlush.addNext(channel.pipeline(), TlsEnd.HANDLER);
        BatchedFlush.addNext(channel.pipeline(), tls.newHandler(channel.alloc()));
      } else {
        handOver(new TlsOnly(port), false);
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
    peer = new Peer(peer.address(), peer.text(), true);
    String agreed = channel.pipeline().get(SslHandler.class).applicationProtocol();
    handOver(port, ApplicationProtocolNames.HTTP_2.equals(agreed));
  }

  private void handOver(Port served, boolean http2) {
    ChannelPipeline pipeline = channel.pipeline();
    if (http2) {
      Http2Server connection = Http2Server.install(pipeline, loop, served, peer);
      if (tooMany) {
        connection.turnAway();
      }
    } else {
      Http1Server connection = new Http1Server(loop, served, peer);
      pipeline.addLast(connection);
      if (tooMany) {
        connection.turnAway();
      }
    }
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
        deadline.set(Math.min(dueNanos, loop.now() + HURRY_NANOS));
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
