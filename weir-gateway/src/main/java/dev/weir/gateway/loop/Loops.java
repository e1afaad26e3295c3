package dev.weir.gateway.loop;

import static java.util.Objects.requireNonNull;

import dev.weir.policy.Serving.Transport;
import dev.weir.time.Clock;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** A set of event loops on one transport. */
public final class Loops implements AutoCloseable {
  private final Sockets sockets;
  private final EventLoopGroup group;
  private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);
  private final List<Loop> loops = new ArrayList<>();
  private final Map<EventExecutor, Loop> byEvents = new HashMap<>();

  /** Ticks come from outside, since a timer on the loop would arm a kernel timer on every turn. */
  private final ScheduledExecutorService ticker;

  private Loops(String name, Sockets sockets, EventLoopGroup group, Clock clock) {
    this.sockets = sockets;
    this.group = group;
    for (EventExecutor events : group) {
      Loop loop = new Loop(loops.size(), (EventLoop) events, clock);
      loops.add(loop);
      byEvents.put(events, loop);
    }
    ticker = Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory(name + "-tick"));

    ticker.scheduleWithFixedDelay(
        () -> loops.forEach(loop -> loop.execute(loop::sweep)),
        Wheel.TICK_NANOS,
        Wheel.TICK_NANOS,
        TimeUnit.NANOSECONDS);
  }

  /** Starts so many loops, whose threads carry this name. */
  public static Loops start(String name, int count, Transport wanted, Clock clock)
      throws IOException {
    Sockets sockets = Sockets.choose(wanted, count);
    try {
      ThreadFactory threads = new DefaultThreadFactory(name);
      return new Loops(
          name,
          sockets,
          new MultiThreadIoEventLoopGroup(count, threads, sockets.handlers()),
          clock);
    } catch (IllegalStateException e) {
      // A kernel that offers io_uring may still refuse the locked memory for so many rings.
      if (wanted == Transport.AUTO && sockets.transport() == Transport.IO_URING) {
        return start(name, count, Transport.EPOLL, clock);
      }
      throw new IOException("cannot start " + count + " event loops: " + e.getCause(), e);
    }
  }

  public int count() {
    return loops.size();
  }

  public Loop get(int index) {
    return loops.get(index);
  }

  /** The transport in use, as a policy spells it. */
  public String transport() {
    return Sockets.label(sockets.transport());
  }

  /** Binds an address, and hands each connection to {@code accepted} on the loop that it got. */
  public Channel listen(InetSocketAddress address, BiConsumer<Loop, Channel> accepted)
      throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(group)
            .channelFactory(sockets.listeners())
            .option(ChannelOption.SO_REUSEADDR, true)
            .handler(
                new ChannelInboundHandlerAdapter() {
                  @Override
                  public void channelRead(ChannelHandlerContext context, Object connection) {
                    context.fireChannelRead(sockets.prepare((Channel) connection));
                  }
                })
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channels.add(channel);
                    Loop loop = requireNonNull(byEvents.get(channel.eventLoop()));
                    loop.nanos();
                    accepted.accept(loop, channel);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(bound.cause().getMessage(), bound.cause());
    }
    channels.add(bound.channel());
    return bound.channel();
  }

  /** Starts a connection that belongs to this loop. It has no time limit of its own. */
  public ChannelFuture connect(Loop loop, InetSocketAddress address) {
    return new Bootstrap()
        .group(loop.events())
        .channelFactory(
            (ChannelFactory<Channel>) () -> sockets.prepare(sockets.connections().newChannel()))
        .disableResolver()
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
        // A server may answer and stop reading: its answer must outlive our failed write.
        .option(ChannelOption.AUTO_CLOSE, false)
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                channels.add(channel);
              }
            })
        .connect(address);
  }

  /** Closes every connection and ends the threads. */
  @Override
  public void close() {
    ticker.shutdownNow();

    channels.close().awaitUninterruptibly(3, TimeUnit.SECONDS);
    group.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(3, TimeUnit.SECONDS);
  }
}
