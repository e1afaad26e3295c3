package dev.weir.bench.soak;

import dev.weir.testkit.Ports;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import java.util.function.Supplier;

/** A server behind the gateways, which can die and return on its port. */
final class Backend {
  private final int port = Ports.free();
  private final ServerBootstrap bootstrap;
  private final ChannelGroup connections;
  private Channel listener;

  Backend(EventLoopGroup loops, boolean http2, Supplier<Answering> answering) {
    connections = new DefaultChannelGroup(loops.next());
    ChannelInitializer<Channel> streams =
        Wire.initializer(
            stream ->
                stream
                    .pipeline()
                    .addLast(new Http2StreamFrameToHttpObjectCodec(true), answering.get()));
    bootstrap =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                Wire.initializer(
                    channel -> {
                      connections.add(channel);
                      if (http2) {
                        channel
                            .pipeline()
                            .addLast(
                                Http2FrameCodecBuilder.forServer()
                                    .gracefulShutdownTimeoutMillis(0)
                                    .build(),
                                new Http2MultiplexHandler(streams),
                                new Wire.CloseOnError());
                      } else {
                        channel.pipeline().addLast(new HttpServerCodec(), answering.get());
                      }
                    }));
    start();
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  void start() {
    listener = bootstrap.bind("127.0.0.1", port).syncUninterruptibly().channel();
  }

  /** Resets every connection, with no goodbye in any protocol. */
  void kill() {
    listener.close().syncUninterruptibly();
    for (Channel connection : connections) {
      Wire.reset(connection).awaitUninterruptibly();
    }
  }
}
