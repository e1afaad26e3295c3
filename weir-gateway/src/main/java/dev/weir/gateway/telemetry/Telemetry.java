package dev.weir.gateway.telemetry;

import dev.weir.event.StateChangeEvent;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.limit.KeyHashSeed;
import dev.weir.policy.Policy;
import dev.weir.policy.TelemetrySettings;
import dev.weir.reload.DeferredCloser;
import dev.weir.reload.ReloadTransaction;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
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
  private final TelemetryExportCounters spans = new TelemetryExportCounters();
  private final TelemetryExportCounters accessLines = new TelemetryExportCounters();
  private final TelemetryExportCounters decisionLines = new TelemetryExportCounters();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-telemetry", true));
  private final DeferredCloser retired = new DeferredCloser();
  private @Nullable KeyHashSeed ownSeed;
  private @Nullable OtlpExporter collector;
  private @Nullable Future<?> ticking;
  private volatile @Nullable TraceSampler sampler;
  private volatile @Nullable AccessLog access;
  private volatile @Nullable DecisionLog decisions;

  public Telemetry(Clock clock, int loops) {
    this.clock = clock;
    this.loops = loops;
  }

  /** Fails, with a message for the user, if a log that is new in this policy cannot be written. */
  public synchronized void prepare(Policy policy, ReloadTransaction reload) throws IOException {
    TelemetrySettings wanted = policy.server().telemetry();
    prepareAccessLog(policy, wanted.accessLog(), reload);
    prepareDecisionLog(policy, wanted.decisionLog(), reload);
    prepareTracing(wanted.tracing(), reload);
  }

  /** The request's span, if it is sampled. */
  public @Nullable SampledTrace begin(RequestHead request, long now) {
    TraceSampler current = sampler;
    return current == null ? null : current.begin(request, now);
  }

  /** Whether {@link #served} has any use for a request that has no span. */
  public boolean logs() {
    return access != null || decisions != null;
  }

  public void served(CompletedRequest served) {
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

  public void changed(StateChangeEvent event) {
    DecisionLog log = decisions;
    if (log != null) {
      log.changed(event);
    }
  }

  public List<MetricSnapshot> snapshots() {
    var written = PrometheusSamples.counter("weir_log_lines", "Lines written to a log.");
    var dropped =
        PrometheusSamples.counter("weir_log_dropped_lines", "Lines that a log could not take.");
    written.dataPoint(PrometheusSamples.count(accessLines.written().sum(), "log", "access"));
    dropped.dataPoint(PrometheusSamples.count(accessLines.dropped().sum(), "log", "access"));
    written.dataPoint(PrometheusSamples.count(decisionLines.written().sum(), "log", "decision"));
    dropped.dataPoint(PrometheusSamples.count(decisionLines.dropped().sum(), "log", "decision"));
    var sent =
        PrometheusSamples.counter("weir_spans", "Spans that have ended.")
            .dataPoint(PrometheusSamples.count(spans.written().sum(), "result", "exported"))
            .dataPoint(PrometheusSamples.count(spans.dropped().sum(), "result", "dropped"));
    return List.of(written.build(), dropped.build(), sent.build());
  }

  /** Writes and sends what waits, giving each a moment at most. */
  @Override
  public synchronized void close() {
    if (!timer.isShutdown()) {
      useTracing(null, null);
      useAccessLog(null);
      useDecisionLog(null);
      retired.close();
      timer.shutdownNow();
    }
  }

  private void prepareTracing(
      TelemetrySettings.@Nullable TracingSettings wanted, ReloadTransaction reload) {
    if (wanted == null) {
      reload.onCommit(() -> useTracing(null, null));
      return;
    }
    OtlpExporter next;
    if (collector != null && wanted.collector().equals(collector.settings)) {
      next = collector;
    } else {
      next = new OtlpExporter(wanted.collector(), clock, spans);
      reload.onRollback(next::close);
    }
    TraceSampler nextSampler = new TraceSampler(wanted, next);
    reload.onCommit(() -> useTracing(next, nextSampler));
  }

  private synchronized void useTracing(
      @Nullable OtlpExporter next, @Nullable TraceSampler nextSampler) {
    if (collector != null && !collector.equals(next)) {
      retired.add(collector::close, GRACE);
    }
    collector = next;
    sampler = nextSampler;
  }

  private void prepareAccessLog(
      Policy policy, TelemetrySettings.@Nullable AccessLogSettings wanted, ReloadTransaction reload)
      throws IOException {
    if (wanted == null) {
      reload.onCommit(() -> useAccessLog(null));
      return;
    }
    AccessLog old = access;
    AsyncLogWriter spool =
        old != null && old.spool.output.equals(wanted.output())
            ? old.spool
            : openSpool(ACCESS_LOG, wanted.output(), accessLines, reload);
    AccessLog next = new AccessLog(policy, wanted, seed(policy, wanted), spool, loops);
    reload.onCommit(() -> useAccessLog(next));
  }

  private synchronized void useAccessLog(@Nullable AccessLog next) {
    AccessLog old = access;
    access = next;
    if (old != null && (next == null || !next.spool.equals(old.spool))) {
      retired.add(old.spool::close, LOG_GRACE);
    }
  }

  private void prepareDecisionLog(
      Policy policy,
      TelemetrySettings.@Nullable DecisionLogSettings wanted,
      ReloadTransaction reload)
      throws IOException {
    if (wanted == null) {
      reload.onCommit(() -> useDecisionLog(null));
      return;
    }
    DecisionLog old = decisions;
    DecisionLog next =
        old != null && old.spool.output.equals(wanted.output())
            ? old
            : new DecisionLog(
                openSpool(DECISION_LOG, wanted.output(), decisionLines, reload), clock);
    reload.onCommit(() -> next.apply(policy, wanted.refusalsPerSecond()));
    reload.onCommit(() -> useDecisionLog(next));
  }

  private synchronized void useDecisionLog(@Nullable DecisionLog next) {
    DecisionLog old = decisions;
    if (Objects.equals(old, next)) {
      return;
    }
    decisions = next;
    if (old != null && ticking != null) {
      ticking.cancel(false);
      old.flush();
      retired.add(old.spool::close, LOG_GRACE);
    }
    if (next != null) {
      ticking = timer.scheduleWithFixedDelay(next::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private static AsyncLogWriter openSpool(
      String key,
      TelemetrySettings.LogOutput output,
      TelemetryExportCounters tally,
      ReloadTransaction reload)
      throws IOException {
    LogDestination.check(key, output);
    AsyncLogWriter spool = new AsyncLogWriter(key, output, tally);
    reload.onRollback(spool::close);
    return spool;
  }

  private KeyHashSeed seed(Policy policy, TelemetrySettings.AccessLogSettings log) {
    String ofStore = policy.store() == null ? "" : policy.store().secret();
    String secret = log.secret() != null ? log.secret() : ofStore;
    if (!secret.isEmpty()) {
      // No store's prefix holds a space, so these hashes are not the fleet's fingerprints.
      return KeyHashSeed.ofFleet("access log", secret);
    }
    if (ownSeed == null) {
      ownSeed = KeyHashSeed.random();
    }
    return ownSeed;
  }
}
