package dev.weir.gateway.transport;

import dev.weir.policy.ServerSettings.Transport;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringBufferRingConfig;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringFixedBufferRingAllocator;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import java.io.IOException;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The kernel interface that sockets use, and Netty's classes for it. */
record SocketTransport(
    Transport transport,
    IoHandlerFactory handlers,
    ChannelFactory<ServerChannel> listeners,
    ChannelFactory<Channel> connections) {

  private static final Logger LOG = LoggerFactory.getLogger(SocketTransport.class);
  private static final short BUFFER_GROUP = 0;

  /** One connection can take all of these in a turn, before it can be paused. */
  private static final int RING_BYTES = 256 * 1024;

  private static final ReadBufferSizer ONE_READ_A_TURN = new ReadBufferSizer(1);
  private static final ReadBufferSizer SEVERAL_READS_A_TURN = new ReadBufferSizer(16);

  /** Room for each connection to have one waiting. The loops share it, as it is locked memory. */
  private static final int COMPLETIONS = 32_768;

  private static final int LEAST_COMPLETIONS = 4096;

  /** The transport that was asked for; for {@code auto}, the best that this machine allows. */
  static SocketTransport choose(Transport wanted, int loops) throws IOException {
    return choose(wanted, loops, Class::getDeclaredField);
  }

  /**
   * Where Netty's io_uring classes lack a private field that Weir needs, epoll takes their place.
   */
  static SocketTransport choose(Transport wanted, int loops, UringInternals.FieldFinder fields)
      throws IOException {
    boolean any = wanted == Transport.AUTO;
    if ((any || wanted == Transport.IO_URING)
        && IoUring.isAvailable()
        && IoUring.isRegisterBufferRingSupported()) {
      try {
        return ioUring(loops, new UringInternals(fields));
      } catch (ReflectiveOperationException e) {
        SocketTransport other =
            choose(Epoll.isAvailable() ? Transport.EPOLL : Transport.NIO, loops, fields);
        LOG.warn(
            "Using {} instead of io_uring, whose classes in this Netty are not supported: {}",
            label(other.transport()),
            e.toString());
        return other;
      }
    }
    if ((any || wanted == Transport.EPOLL) && Epoll.isAvailable()) {
      return new SocketTransport(
          Transport.EPOLL,
          NettyEpollWorkarounds.around(EpollIoHandler.newFactory()),
          EpollServerSocketChannel::new,
          EpollSocketChannel::new);
    }
    if (any || wanted == Transport.NIO) {
      return new SocketTransport(
          Transport.NIO,
          NioIoHandler.newFactory(),
          NioServerSocketChannel::new,
          NioSocketChannel::new);
    }
    throw new IOException(
        "this machine does not allow the transport " + label(wanted) + "; use transport: auto");
  }

  static String label(Transport transport) {
    return transport.name().toLowerCase(Locale.ROOT);
  }

  private static SocketTransport ioUring(int loops, UringInternals internals) {
    int completions = Math.max(LEAST_COMPLETIONS, Integer.highestOneBit(COMPLETIONS / loops));
    boolean incremental = IoUring.isRegisterBufferRingIncSupported();
    // Where the kernel cannot share a buffer among reads, each read takes a whole one.
    int bufferBytes = incremental ? ReadBufferSizer.MEDIUM : RING_BYTES / 64;
    IoUringBufferRingConfig buffers =
        IoUringBufferRingConfig.builder()
            .bufferGroupId(BUFFER_GROUP)
            .bufferRingSize((short) (RING_BYTES / bufferBytes))
            .batchSize(RING_BYTES / bufferBytes / 2)
            .incremental(incremental)
            .allocator(new IoUringFixedBufferRingAllocator(BufferPool.INSTANCE, bufferBytes))
            .build();
    return new SocketTransport(
        Transport.IO_URING,
        UringShutdownHandler.around(
            UringBackpressureHandler.around(
                IoUringIoHandler.newFactory(
                    new IoUringIoHandlerConfig()
                        .setRingSize(512)
                        .setCqSize(completions)
                        .setBufferRingConfig(buffers)),
                bufferBytes * 3 / 4,
                internals)),
        IoUringServerSocketChannel::new,
        IoUringSocketChannel::new);
  }

  /**
   * What every connection needs, to a client or to a server, before it joins a loop. Netty has set
   * TCP_NODELAY.
   */
  Channel prepare(Channel connection) {
    if (transport == Transport.IO_URING) {
      connection.config().setOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, BUFFER_GROUP);
      ONE_READ_A_TURN.applyTo(connection.config());
    } else {
      SEVERAL_READS_A_TURN.applyTo(connection.config());
      connection.pipeline().addFirst(new BatchedFlush());
    }
    return connection;
  }
}
