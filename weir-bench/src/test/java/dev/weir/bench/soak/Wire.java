package dev.weir.bench.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.DecoderResultProvider;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A caller's connection, or one stream of it. It reads only when asked, as a slow caller does. */
final class Wire {
  /** What {@link #next} gives beside heads and pieces of text. */
  enum Mark {
    END,
    CLOSED,
    SILENCE
  }

  private final BlockingQueue<Object> inbox = new LinkedBlockingQueue<>();
  private Channel channel;

  private Wire() {}

  /** Connects, in the clear if {@code tls} is null. */
  static Wire open(EventLoopGroup loops, int port, SslContext tls, boolean http2) {
    Wire wire = new Wire();
    Consumer<Channel> setUp =
        channel -> {
          if (tls != null) {
            var handler = tls.newHandler(channel.alloc());
            handler.setHandshakeTimeoutMillis(0);
            channel.pipeline().addLast(handler);
          }
          if (http2) {
            channel
                .pipeline()
                .addLast(
                    Http2FrameCodecBuilder.forClient().gracefulShutdownTimeoutMillis(0).build(),
                    new Http2MultiplexHandler(new CloseOnError()),
                    new CloseOnError());
          } else {
            channel.pipeline().addLast(new HttpClientCodec(), wire.new Reader());
          }
        };
    wire.channel =
        new Bootstrap()
            .group(loops)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.AUTO_READ, http2)
            // An early answer must still be read after the upload has failed.
            .option(ChannelOption.AUTO_CLOSE, false)
            .option(ChannelOption.SO_RCVBUF, 64 * 1024)
            .handler(initializer(setUp))
            .connect("127.0.0.1", port)
            .syncUninterruptibly()
            .channel();
    if (http2) {
      // So that a stream that is not being read holds back no other.
      wire.write(new DefaultHttp2WindowUpdateFrame(1 << 28));
    }
    return wire;
  }

  Wire stream() {
    Wire stream = new Wire();
    stream.channel =
        new Http2StreamChannelBootstrap(channel)
            .option(ChannelOption.AUTO_READ, false)
            .handler(
                initializer(
                    opened ->
                        opened
                            .pipeline()
                            .addLast(
                                new Http2StreamFrameToHttpObjectCodec(false), stream.new Reader())))
            .open()
            .syncUninterruptibly()
            .getNow();
    return stream;
  }

  void write(Object message) {
    channel.writeAndFlush(message);
  }

  /** Writes past the HTTP/1.1 encoder, if the connection still has one. */
  void writeRaw(String text) {
    ChannelHandlerContext codec = channel.pipeline().context(HttpClientCodec.class);
    (codec == null ? channel : codec)
        .writeAndFlush(Unpooled.wrappedBuffer(text.getBytes(ISO_8859_1)));
  }

  /** An answer's head, a piece of its body or a {@link Mark}. Silence lasts two minutes. */
  Object next() throws InterruptedException {
    for (int tries = 0; tries < 1200; tries++) {
      if (inbox.isEmpty()) {
        channel.read();
      }
      Object next = inbox.poll(100, TimeUnit.MILLISECONDS);
      if (next != null) {
        return next;
      }
    }
    return Mark.SILENCE;
  }

  boolean hasUnreadAnswer() {
    return inbox.stream().anyMatch(next -> next != Mark.CLOSED);
  }

  void close() {
    channel.close();
  }

  void reset() {
    reset(channel);
  }

  /** Falls silent, and leaves it to the gateway to end the connection. */
  void abandon() {
    channel.eventLoop().schedule(() -> reset(channel), 10, TimeUnit.MINUTES);
  }

  static ChannelFuture reset(Channel channel) {
    if (channel.parent() instanceof NioSocketChannel) {
      return channel.close();
    }
    try {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
      ChannelHandlerContext first = channel.pipeline().firstContext();
      return first == null ? channel.close() : first.close();
    } catch (ChannelException closedMeanwhile) {
      return channel.close();
    }
  }

  static ChannelInitializer<Channel> initializer(Consumer<Channel> setUp) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        setUp.accept(channel);
      }
    };
  }

  static final class CloseOnError extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      if (!(cause instanceof IOException)) {
        System.err.println("The soak closes its HTTP/2 " + context.channel() + ": " + cause);
      }
      context.close();
    }
  }

  private final class Reader extends SimpleChannelInboundHandler<Object> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, Object message) {
      if (message instanceof DecoderResultProvider read && read.decoderResult().isFailure()) {
        context.close();
        return;
      }
      if (message instanceof HttpResponse head) {
        inbox.add(new DefaultHttpResponse(head.protocolVersion(), head.status(), head.headers()));
      }
      if (message instanceof ByteBuf tunnelled) {
        inbox.add(tunnelled.toString(ISO_8859_1));
      } else if (message instanceof HttpContent content) {
        inbox.add(content.content().toString(ISO_8859_1));
      }
      if (message instanceof LastHttpContent) {
        inbox.add(Mark.END);
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      inbox.add(Mark.CLOSED);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
    }
  }
}
