package dev.weir.gateway.transport;

import dev.weir.gateway.budget.EventLoopResourceBudget;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.limit.IoThread;
import dev.weir.schedule.Scheduler;
import dev.weir.time.Clock;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.DateFormatter;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.ScheduledFuture;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One event loop, and what its connections share without locks. */
public final class WorkerEventLoop implements Scheduler, IoThread {
  private final int index;
  private final EventLoop events;
  private final Clock clock;
  private final TimerWheel wheel;
  private final Bootstrap connections;
  private final EventLoopResourceBudget budget;
  private final UnexpectedErrorLog failures;
  private final ByteBuilder head = new ByteBuilder();
  private final ByteBuilder value = new ByteBuilder();
  private final ByteBuilder body = new ByteBuilder();
  private final BlockedFilterDetector blockedCalls = new BlockedFilterDetector();
  private long now;
  private long dateSecond = -1;
  private AsciiString date = AsciiString.EMPTY_STRING;

  WorkerEventLoop(
      int index,
      EventLoop events,
      Bootstrap connections,
      Clock clock,
      EventLoopResourceBudget budget,
      UnexpectedErrorLog failures) {
    this.connections = connections;
    this.budget = budget;
    this.failures = failures;
    this.index = index;
    this.events = events;
    this.clock = clock;
    this.now = clock.nanos();
    this.wheel = new TimerWheel(now, cause -> failures.report("A timeout", cause));
  }

  /** Its place among the loops, for state that is kept for each. */
  public int index() {
    return index;
  }

  public EventLoop events() {
    return events;
  }

  public EventLoopResourceBudget budget() {
    return budget;
  }

  public BlockedFilterDetector blockedCalls() {
    return blockedCalls;
  }

  public UnexpectedErrorLog failures() {
    return failures;
  }

  @Override
  public IoThread ioThread() {
    return this;
  }

  @Override
  public boolean isCurrent() {
    return events.inEventLoop();
  }

  /** A Netty {@link Bootstrap} for this loop, which lacks only a handler. */
  @Override
  public <T> @Nullable T connector(Class<T> type) {
    return type.isInstance(connections) ? type.cast(connections.clone()) : null;
  }

  ChannelFuture connect(InetSocketAddress address) {
    return connections
        .clone()
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
        // A server may respond and stop reading: its response must outlive our failed write.
        .option(ChannelOption.AUTO_CLOSE, false)
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {}
            })
        .connect(address);
  }

  /** Reads the clock. Whatever starts a step on this loop calls it once. */
  @Override
  public long nanos() {
    now = clock.nanos();
    return now;
  }

  /** The time at which the current step started. */
  public long now() {
    return now;
  }

  public long epochMillisAt(long nanos) {
    return clock.epochMillisAt(nanos);
  }

  /** The value for a {@code Date} header. */
  public AsciiString date() {
    long second = clock.epochMillisAt(now) / 1000;
    if (second != dateSecond) {
      dateSecond = second;
      date = AsciiString.of(DateFormatter.format(Date.from(Instant.ofEpochSecond(second))));
    }
    return date;
  }

  /** Emptied scratch space for a message's header section, to be used up before the step ends. */
  public ByteBuilder headScratch() {
    return head.clear();
  }

  /** The same for one field's value. */
  public ByteBuilder valueScratch() {
    return value.clear();
  }

  /** The same for a body. */
  public ByteBuilder bodyScratch() {
    return body.clear();
  }

  public Deadline deadline(Runnable expired) {
    return new Deadline(wheel, expired);
  }

  @Override
  public void execute(Runnable step) {
    events.execute(step);
  }

  @Override
  public ScheduledTask schedule(Runnable step, long atNanos) {
    ScheduledFuture<?> task = events.schedule(step, atNanos - nanos(), TimeUnit.NANOSECONDS);
    return () -> task.cancel(false);
  }

  void tick() {
    wheel.sweep(nanos());
    budget.tick();
  }
}
