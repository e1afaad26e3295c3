package dev.weir.gateway.transport;

import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Interrupts a plugin's filter that has held one event loop for a second. */
public final class BlockedFilterDetector {
  private static final Logger LOG = LoggerFactory.getLogger(BlockedFilterDetector.class);

  /** Ticks, unlike time, do not pass while the whole process is paused. */
  private static final long BLOCKED_TICKS = TimeUnit.SECONDS.toNanos(1) / TimerWheel.TICK_NANOS;

  private @Nullable Thread thread;
  private @Nullable String filter;
  private long ticks;

  /** Runs a filter's code. Only the loop's thread may call this. */
  public <T> T watch(String name, Callable<T> code) throws Exception {
    String outer = enter(name);
    try {
      return code.call();
    } finally {
      enter(outer);
      // Netty's own calls must not see an interrupt that was meant for the filter.
      Thread.interrupted();
    }
  }

  private synchronized @Nullable String enter(@Nullable String name) {
    String outer = filter;
    thread = Thread.currentThread();
    filter = name;
    ticks = 0;
    return outer;
  }

  synchronized void tick() {
    if (filter != null && thread != null && ++ticks == BLOCKED_TICKS) {
      LOG.error(
          "The filter '{}' has blocked an event loop for 1s, and is being interrupted. It is at {}",
          filter,
          Arrays.stream(thread.getStackTrace()).limit(12).toList());
      thread.interrupt();
    }
  }
}
