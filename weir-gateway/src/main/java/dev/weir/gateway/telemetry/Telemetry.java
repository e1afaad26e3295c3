package dev.weir.gateway.telemetry;

import dev.weir.caller.KeySeed;
import dev.weir.engine.Retired;
import dev.weir.event.Event;
import dev.weir.gateway.metrics.Samples;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.policy.Observing;
import dev.weir.policy.Policy;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The traces and logs that the policy asks for. Files and the collector are kept through reloads
 * that leave them alone. With all three off, there is no thread, and a request pays a few reads.
 */
public final class Telemetry implements AutoCloseable {
  private static final String ACCESS_LOG = "access_log";
  private static final String DECISION_LOG = "decision_log";
  private static final long TICK_MILLIS = 100;

  /** How long what a reload replaced stays open, for the requests that began with it. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  /** A request takes the log of the moment at which it ends. */
  private static final Duration LOG_GRACE = Duration.ofSeconds(1);

  private final Clock clock;
  private final int loops;
  private final Tally spans = new Tally();
  private final Tally accessLines = new Tally();
  private final Tally decisionLines = new Tally();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-telemetry", true));
  private final Retired retired = new Retired();
  private @Nullable KeySeed ownSeed;
  private @Nullable Collector collector;
  private @Nullable Future<?> ticking;
  private volatile @Nullable Sampler sampler;
  private volatile @Nullable AccessLog access;
  private volatile @Nullable DecisionLog decisions;

  public Telemetry(Clock clock, int loops) {
    this.clock = clock;
    this.loops = loops;
  }

  /** Fails, with a message for the user, if a log that is new in this policy cannot be written. */
  public static void check(Policy policy, @Nullable Policy before) throws IOException {
    Observing wanted = policy.serving().observing();
    Observing had = before == null ? Observing.NONE : before.serving().observing();
    if (wanted.accessLog() != null && !wanted.accessLog().equals(had.accessLog())) {
      Outlet.check(ACCESS_LOG, wanted.accessLog().output());
    }
    if (wanted.decisionLog() != null && !wanted.decisionLog().equals(had.decisionLog())) {
      Outlet.check(DECISION_LOG, wanted.decisionLog().output());
    }
  }

  public synchronized void apply(Policy policy) {
    Observing wanted = policy.serving().observing();
    applyTracing(wanted.tracing());
    applyAccessLog(policy, wanted.accessLog());
    applyDecisionLog(policy, wanted.decisionLog());
  }

  /** The request's span, if it is sampled. */
  public @Nullable Trace begin(RequestHead request, long now) {
    Sampler current = sampler;
    return current == null ? null : current.begin(request, now);
  }

  /** Whether {@link #served} has any use for a request that has no span. */
  public boolean logs() {
    return access != null || decisions != null;
  }

  public void served(Served served) {
    if (served.trace() != null) {
      served.trace().end(served);
    }
    AccessLog accessLog = access;
    if (accessLog != null) {
      accessLog.write(served);
    }
    DecisionLog decisionLog = decisions;
    if (decisionLog != null) {
      decisionLog.served(served);
    }
  }

  public void changed(Event event) {
    DecisionLog log = decisions;
    if (log != null) {
      log.changed(event);
    }
  }

  public List<MetricSnapshot> snapshots() {
    var written = Samples.counter("weir_log_lines", "Lines written to a log.");
    var dropped = Samples.counter("weir_log_dropped_lines", "Lines that a log could not take.");
    written.dataPoint(Samples.count(accessLines.written().sum(), "log", "access"));
    dropped.dataPoint(Samples.count(accessLines.dropped().sum(), "log", "access"));
    written.dataPoint(Samples.count(decisionLines.written().sum(), "log", "decision"));
    dropped.dataPoint(Samples.count(decisionLines.dropped().sum(), "log", "decision"));
    var sent =
        Samples.counter("weir_spans", "Spans that have ended.")
            .dataPoint(Samples.count(spans.written().sum(), "result", "exported"))
            .dataPoint(Samples.count(spans.dropped().sum(), "result", "dropped"));
    return List.of(written.build(), dropped.build(), sent.build());
  }

  /** Writes and sends what waits, giving each a moment at most. */
  @Override
  public synchronized void close() {
    if (!timer.isShutdown()) {
      applyTracing(null);
      dropAccessLog();
      dropDecisionLog();
      retired.close();
      timer.shutdownNow();
    }
  }

  private void applyTracing(Observing.@Nullable Tracing wanted) {
    if (collector != null && (wanted == null || !wanted.collector().equals(collector.settings))) {
      retired.add(collector::close, GRACE);
      collector = null;
    }
    if (wanted != null && collector == null) {
      collector = new Collector(wanted.collector(), clock, spans);
    }
    sampler = wanted == null || collector == null ? null : new Sampler(wanted, collector);
  }

  private void applyAccessLog(Policy policy, Observing.@Nullable AccessLog wanted) {
    AccessLog old = access;
    if (wanted == null) {
      dropAccessLog();
    } else if (old != null && old.spool.output.equals(wanted.output())) {
      access = new AccessLog(policy, wanted, seed(policy, wanted), old.spool, loops);
    } else {
      Spool spool = new Spool(ACCESS_LOG, wanted.output(), accessLines);
      access = new AccessLog(policy, wanted, seed(policy, wanted), spool, loops);
      if (old != null) {
        retired.add(old.spool::close, LOG_GRACE);
      }
    }
  }

  private void dropAccessLog() {
    AccessLog old = access;
    access = null;
    if (old != null) {
      retired.add(old.spool::close, LOG_GRACE);
    }
  }

  private void applyDecisionLog(Policy policy, Observing.@Nullable DecisionLog wanted) {
    DecisionLog log = decisions;
    if (wanted == null || log == null || !log.spool.output.equals(wanted.output())) {
      dropDecisionLog();
      if (wanted == null) {
        return;
      }
      log = new DecisionLog(new Spool(DECISION_LOG, wanted.output(), decisionLines), clock);
      ticking = timer.scheduleWithFixedDelay(log::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
    log.apply(policy, wanted.refusalsPerSecond());
    decisions = log;
  }

  private void dropDecisionLog() {
    DecisionLog old = decisions;
    decisions = null;
    if (old != null && ticking != null) {
      ticking.cancel(false);
      old.flush();
      retired.add(old.spool::close, LOG_GRACE);
    }
  }

  private KeySeed seed(Policy policy, Observing.AccessLog log) {
    String ofStore = policy.store() == null ? "" : policy.store().secret();
    String secret = log.secret() != null ? log.secret() : ofStore;
    if (!secret.isEmpty()) {
      // No store's prefix holds a space, so these hashes are not the fleet's fingerprints.
      return KeySeed.ofFleet("access log", secret);
    }
    if (ownSeed == null) {
      ownSeed = KeySeed.random();
    }
    return ownSeed;
  }
}
