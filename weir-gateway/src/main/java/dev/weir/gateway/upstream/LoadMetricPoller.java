package dev.weir.gateway.upstream;

import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.policy.Upstream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads an upstream's {@code load} from its servers in rounds, and cuts or restores its gate once a
 * round. The gate is the whole upstream's, so the servers' mean decides.
 *
 * <p>A server that misses a reading must not tip the mean by its absence. So a round acts only if
 * the fresh values say the same with and without the last values of those that missed.
 */
final class LoadMetricPoller {
  /** What a round came to. */
  enum PollResult {
    ABOVE,
    BELOW,
    FAILED
  }

  private static final Logger LOG = LoggerFactory.getLogger(LoadMetricPoller.class);
  private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(2);

  private final WorkerEventLoopGroup loops;
  private final WorkerEventLoop loop;
  private final EventBus events;
  private final ServerGroup group;
  private final Upstream.LoadMetricSettings settings;
  private final ConcurrencyGate gate;
  private final Deadline next;
  private final List<HealthProbeRequest> probes = new ArrayList<>();
  private final List<Double> fresh = new ArrayList<>();
  private final Map<UpstreamServer, Double> latest = new HashMap<>();
  private final Set<UpstreamServer> failing = new HashSet<>();
  private int awaited;
  private long startedAt;
  private boolean wasAbove;

  LoadMetricPoller(
      UpstreamDependencies around,
      ServerGroup group,
      Upstream.LoadMetricSettings settings,
      ConcurrencyGate gate) {
    this.loops = around.chores();
    this.loop = loops.get(0);
    this.events = around.events();
    this.group = group;
    this.settings = settings;
    this.gate = gate;
    this.next = loop.deadline(this::startRound);
  }

  void start() {
    loop.execute(this::startRound);
  }

  boolean follows(Upstream.@Nullable LoadMetricSettings settings, @Nullable ConcurrencyGate gate) {
    return this.settings.equals(settings) && this.gate == gate;
  }

  /** With {@code lift}, no other watch takes over, so nothing else would undo the cuts. */
  void stop(boolean lift) {
    loop.execute(
        () -> {
          next.cancel();
          probes.forEach(HealthProbeRequest::cancel);
          for (int before = 0; lift && gate.limit() > before; gate.restore(loop.nanos())) {
            before = gate.limit();
          }
        });
  }

  private void startRound() {
    startedAt = loop.nanos();
    ServerListSnapshot roster = group.roster(startedAt);
    latest.keySet().retainAll(new HashSet<>(roster.serving));
    failing.retainAll(new HashSet<>(roster.servers));
    fresh.clear();
    probes.clear();
    roster.serving.forEach(server -> probes.add(probe(server)));
    awaited = probes.size();
    if (awaited == 0) {
      endRound();
    }
    probes.forEach(HealthProbeRequest::start);
  }

  private HealthProbeRequest probe(UpstreamServer server) {
    Upstream upstream = group.settings();
    Duration timeout =
        settings.every().compareTo(LEAST_TIMEOUT) > 0 ? settings.every() : LEAST_TIMEOUT;
    HealthProbeRequest.ProbeSpec spec =
        new HealthProbeRequest.ProbeSpec(
            settings.path(),
            upstream.health() == null ? null : upstream.health().host(),
            "weir-load-check",
            timeout,
            timeout.toSeconds() + "s");
    PrometheusGaugeParser page = new PrometheusGaugeParser(settings.metric());
    boolean http2 = upstream.protocol() == Upstream.HttpVersionChoice.HTTP2;
    return new HealthProbeRequest(
        loops, server.target(), spec, page, http2, fault -> onRead(server, page, fault));
  }

  private void onRead(UpstreamServer server, PrometheusGaugeParser page, @Nullable String fault) {
    if (fault == null) {
      fresh.add(page.value());
      latest.put(server, page.value());
      if (failing.remove(server)) {
        server.log().better("reports its load again");
      }
    } else if (failing.add(server)) {
      server.log().worse("does not report its load: " + fault);
    }
    if (--awaited == 0) {
      endRound();
    }
  }

  private void endRound() {
    next.set(startedAt + settings.every().toNanos());
    PollResult finding = PollResult.FAILED;
    if (!fresh.isEmpty() && isAbove(fresh) == isAbove(latest.values())) {
      finding = isAbove(fresh) ? PollResult.ABOVE : PollResult.BELOW;
      act(finding == PollResult.ABOVE);
    }
    group.loadFindings.incrementAndGet(finding.ordinal());
  }

  private void act(boolean isAbove) {
    String name = group.settings().name();
    int before = gate.limit();
    if (isAbove) {
      gate.cut(settings.cutTo());
    } else {
      gate.restore(loop.nanos());
    }
    if (isAbove && !wasAbove) {
      LOG.warn("The load of {} is above load.above, so its concurrency is being cut", name);
    } else if (wasAbove && !isAbove) {
      LOG.info("The load of {} has fallen, so its concurrency is being restored", name);
    }
    if (isAbove != wasAbove || (isAbove && gate.limit() < before)) {
      String why =
          String.format(
              Locale.ROOT,
              "the load is %.4g, %s load.above; concurrency is now %d",
              fresh.stream().mapToDouble(value -> value).average().orElseThrow(),
              isAbove ? "over" : "no longer over",
              gate.limit());
      events.report(StateChangeEvent.EventKind.LOAD, name, why, isAbove ? "cut" : "restoring");
    }
    wasAbove = isAbove;
  }

  private boolean isAbove(Collection<Double> values) {
    // Summing differences keeps servers that are all exactly at the threshold from rounding over
    // it.
    return values.stream().mapToDouble(value -> value - settings.above()).sum() > 0;
  }
}
