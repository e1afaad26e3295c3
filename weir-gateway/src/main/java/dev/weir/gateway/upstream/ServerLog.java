package dev.weir.gateway.upstream;

import dev.weir.event.Event;
import dev.weir.event.Events;
import dev.weir.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what happens to one server, under the name that the policy's file gives it. */
final class ServerLog {
  private static final Logger LOG = LoggerFactory.getLogger(ServerLog.class);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Clock clock;
  private final Events events;
  private final String upstream;
  private final Supplier<String> server;
  private final Map<String, Long> lastTold = new HashMap<>();

  ServerLog(Surroundings around, String upstream, Supplier<String> server) {
    this.clock = around.clock();
    this.events = around.events();
    this.upstream = upstream;
    this.server = server;
  }

  void worse(String news) {
    LOG.warn("{} {}", subject(), news);
  }

  void better(String news) {
    LOG.info("{} {}", subject(), news);
  }

  /** Reports that the server has left service or come back to it. */
  void changed(String effect, String why) {
    events.report(Event.Kind.SERVER, upstream, server.get() + ": " + why, effect);
  }

  /** Tells of each cause once a minute at most. Causes are fixed texts, so there are few. */
  synchronized void fault(String cause) {
    long now = clock.nanos();
    Long last = lastTold.get(cause);
    if (last == null || now - last >= QUIET_NANOS) {
      lastTold.put(cause, now);
      worse("cannot be reached: " + cause);
    }
  }

  private String subject() {
    String name = server.get();
    return name.startsWith(upstream + " (") || name.equals(upstream)
        ? "Server " + name
        : "Server " + name + " of " + upstream;
  }
}
