package dev.weir.gateway.loop;

import dev.weir.engine.Lane;
import dev.weir.time.Clock;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.DateFormatter;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.ScheduledFuture;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.TimeUnit;

/** One event loop, and what its connections share without locks. */
public final class Loop implements Lane {
  private final int index;
  private final EventLoop events;
  private final Clock clock;
  private final Wheel wheel;
  private final Bytes head = new Bytes();
  private final Bytes value = new Bytes();
  private final Bytes body = new Bytes();
  private long now;
  private long dateSecond = -1;
  private AsciiString date = AsciiString.EMPTY_STRING;

  Loop(int index, EventLoop events, Clock clock) {
    this.index = index;
    this.events = events;
    this.clock = clock;
    this.now = clock.nanos();
    this.wheel = new Wheel(now);
  }

  /** Its place among the loops, for state that is kept for each. */
  public int index() {
    return index;
  }

  public EventLoop events() {
    return events;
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

  /** Emptied scratch space for a message's head, to be used up before the step ends. */
  public Bytes headScratch() {
    return head.clear();
  }

  /** The same for one field's value. */
  public Bytes valueScratch() {
    return value.clear();
  }

  /** The same for a body. */
  public Bytes bodyScratch() {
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
  public Alarm schedule(Runnable step, long atNanos) {
    ScheduledFuture<?> task = events.schedule(step, atNanos - nanos(), TimeUnit.NANOSECONDS);
    return () -> task.cancel(false);
  }

  void sweep() {
    wheel.sweep(nanos());
  }
}
