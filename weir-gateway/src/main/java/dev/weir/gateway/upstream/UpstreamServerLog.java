package dev.weir.gateway.upstream;

import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.gateway.logging.RepeatedLogSuppressor;
import dev.weir.time.Clock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what happens to one server, under the name that the policy's file gives it. */
final class UpstreamServerLog {
  private static final Logger LOG = LoggerFactory.getLogger(UpstreamServerLog.class);
  private final Clock clock;
  private final EventBus events;
  private final String upstream;
  private final Supplier<String> server;
  private final RepeatedLogSuppressor repeats = new RepeatedLogSuppressor();

  UpstreamServerLog(UpstreamDependencies around, String upstream, Supplier<String> server) {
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
    events.report(StateChangeEvent.EventKind.SERVER, upstream, server.get() + ": " + why, effect);
  }

  /** Tells why no connection could be made. */
  void fault(String cause) {
    warnOfCause("cannot be reached: ", cause);
  }

  /** Tells why a request that had a connection failed. */
  void requestFailed(String cause) {
    warnOfCause("failed a request: ", cause);
  }

  private void warnOfCause(String effect, String cause) {
    if (repeats.admits(cause, clock.nanos())) {
      worse(effect + cause);
    }
  }

  private String subject() {
    String name = server.get();
    return name.startsWith(upstream + " (") || name.equals(upstream)
        ? "Server " + name
        : "Server " + name + " of " + upstream;
  }
}
