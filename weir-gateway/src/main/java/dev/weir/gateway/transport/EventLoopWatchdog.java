package dev.weir.gateway.transport;

import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.time.Clock;
import io.netty.util.concurrent.SingleThreadEventExecutor;
import io.netty.util.concurrent.ThreadProperties;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands one loop its ticks, and notices when it no longer runs them. */
final class EventLoopWatchdog {
  private static final Logger LOG = LoggerFactory.getLogger(EventLoopWatchdog.class);
  private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** A pause of the whole process passes time but misses no ticks, and is no loop's fault. */
  private static final int STUCK_TICKS = 30;

  private final WorkerEventLoop loop;
  private final Clock clock;
  private final Runnable tick = this::onTick;
  private volatile boolean pending;
  private volatile boolean stuck;
  private long postedAt;
  private int missed;

  EventLoopWatchdog(WorkerEventLoop loop, Clock clock) {
    this.loop = loop;
    this.clock = clock;
  }

  boolean isStuck() {
    return stuck;
  }

  /** Only the ticker's thread calls this. */
  void post() {
    loop.blockedCalls().tick();
    if (!pending) {
      pending = true;
      missed = 0;
      postedAt = clock.nanos();
      if (stuck) {
        stuck = false;
        LOG.info("Event loop {} is running again", loop.index());
      }
      loop.execute(tick);
    } else if (!stuck && ++missed >= STUCK_TICKS && clock.nanos() - postedAt >= STUCK_NANOS) {
      stuck = true;
      ThreadProperties thread = ((SingleThreadEventExecutor) loop.events()).threadProperties();
      LOG.error(
          "Event loop {} has been stuck for 5s, so /healthz fails. It is at {}",
          loop.index(),
          Arrays.toString(thread.stackTrace()));
    }
  }

  private void onTick() {
    pending = false;
    UnexpectedErrorLog.run(
        loop::tick, cause -> loop.failures().report("An event loop's tick", cause));
  }
}
