package dev.weir.gateway.transport;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.budget.ResourceBudget;
import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.policy.ServerSettings.Transport;
import dev.weir.time.Clock;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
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
public final class WorkerEventLoopGroup implements AutoCloseable {
  private final SocketTransport sockets;
  private final EventLoopGroup group;
  private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);
  private final List<WorkerEventLoop> loops = new ArrayList<>();
  private final Map<EventExecutor, WorkerEventLoop> byEvents = new HashMap<>();

  private final List<EventLoopWatchdog> watchdogs = new ArrayList<>();
  private final ResourceBudget budget;
  private final Clock clock;

  private final ChannelHandler joinsGroup =
      new ChannelInitializer<>() {
        @Override
        protected void initChannel(Channel channel) {
          channels.add(channel);
        }
      };

  /** Ticks come from outside, since a timer on the loop would arm a kernel timer on every turn. */
  private final ScheduledExecutorService ticker;

  private WorkerEventLoopGroup(
      String name,
      SocketTransport sockets,
      EventLoopGroup group,
      ResourceLimits limits,
      Clock clock) {
    this.clock = clock;
    this.budget = new ResourceBudget(limits, BufferPool.INSTANCE, clock);
    UnexpectedErrorLog failures = new UnexpectedErrorLog(clock);
    this.sockets = sockets;
    this.group = group;
    for (EventExecutor events : group) {
      WorkerEventLoop loop =
          new WorkerEventLoop(
              loops.size(),
              (EventLoop) events,
              bootstrap((EventLoop) events),
              clock,
              budget.newLoop(),
              failures);
      watchdogs.add(new EventLoopWatchdog(loop, clock));
      loops.add(loop);
      byEvents.put(events, loop);
    }
    ticker = Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory(name + "-tick"));

    ticker.scheduleWithFixedDelay(
        () -> watchdogs.forEach(EventLoopWatchdog::post),
        TimerWheel.TICK_NANOS,
        TimerWheel.TICK_NANOS,
        TimeUnit.NANOSECONDS);
  }

  /** Starts so many loops, whose threads carry this name. */
  public static WorkerEventLoopGroup start(
      String name, int count, Transport wanted, ResourceLimits limits, Clock clock)
      throws IOException {
    SocketTransport sockets = SocketTransport.choose(wanted, count);
    try {
      ThreadFactory threads = new DefaultThreadFactory(name);
      return new WorkerEventLoopGroup(
          name,
          sockets,
          new MultiThreadIoEventLoopGroup(count, threads, sockets.handlers()),
          limits,
          clock);
    } catch (IllegalStateException e) {
      // A kernel that offers io_uring may still refuse the locked memory for so many rings.
      if (wanted == Transport.AUTO && sockets.transport() == Transport.IO_URING) {
        return start(name, count, Transport.EPOLL, limits, clock);
      }
      throw new IOException("cannot start " + count + " event loops: " + e.getCause(), e);
    }
  }

  public int count() {
    return loops.size();
  }

  public WorkerEventLoop get(int index) {
    return loops.get(index);
  }

  public ResourceBudget budget() {
    return budget;
  }

  /** Whether any loop has stopped running its tasks. */
  public boolean isStuck() {
    return watchdogs.stream().anyMatch(EventLoopWatchdog::isStuck);
  }

  /** The transport in use, as a policy spells it. */
  public String transport() {
    return SocketTransport.label(sockets.transport());
  }

  /** Binds an address, and hands each connection to {@code accepted} on the loop that it got. */
  public Channel listen(InetSocketAddress address, BiConsumer<WorkerEventLoop, Channel> accepted)
      throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(group)
            .channelFactory(sockets.listeners())
            .option(ChannelOption.SO_REUSEADDR, true)
            .handler(new Acceptor(this::prepare, clock))
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    WorkerEventLoop loop = requireNonNull(byEvents.get(channel.eventLoop()));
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
  public ChannelFuture connect(WorkerEventLoop loop, InetSocketAddress address) {
    return loop.connect(address);
  }

  private Bootstrap bootstrap(EventLoop events) {
    ChannelFactory<Channel> factory = () -> prepare(sockets.connections().newChannel());
    return new Bootstrap().group(events).channelFactory(factory).disableResolver();
  }

  private Channel prepare(Channel connection) {
    budget.countSocket(connection);
    connection.pipeline().addLast(joinsGroup);
    return sockets.prepare(connection);
  }

  /** Closes every connection and ends the threads. */
  @Override
  public void close() {
    ticker.shutdownNow();

    channels.close().awaitUninterruptibly(3, TimeUnit.SECONDS);
    group.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(3, TimeUnit.SECONDS);
  }
}
