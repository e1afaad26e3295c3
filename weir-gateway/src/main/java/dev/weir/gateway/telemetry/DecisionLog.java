package dev.weir.gateway.telemetry;

import dev.weir.event.StateChangeEvent;
import dev.weir.gateway.logging.LogRateLimiter;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.time.Clock;
import io.netty.util.AsciiString;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A line for each change of state, and for a sample of refusals. Each kind of refusal gets a line a
 * second at most, and all kinds share a ration. The rest are only counted, and the next line of
 * their kind says how many they were. Thread-safe.
 */
final class DecisionLog {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final String NODE = "weir";

  private static final AsciiString TIMESTAMP = JsonLineBuilder.name("timestamp");
  private static final AsciiString SERVICE = JsonLineBuilder.name("service");
  private static final AsciiString TYPE = JsonLineBuilder.name("decision_type");
  private static final AsciiString TRIGGER = JsonLineBuilder.name("trigger_condition");
  private static final AsciiString EFFECT = JsonLineBuilder.name("effect");
  private static final AsciiString QPS = JsonLineBuilder.name("qps_snapshot");
  private static final AsciiString TRACE_ID = JsonLineBuilder.name("trace_id");
  private static final AsciiString LEFT_OUT = JsonLineBuilder.name("left_out");
  private static final AsciiString IP = JsonLineBuilder.name("ip");
  private static final AsciiString REQUEST_ID = JsonLineBuilder.name("request_id");

  private record RefusalGroup(RefusalDetails cause, @Nullable FallbackKind fallback) {}

  /** The refusals of one kind. */
  private static final class RefusalSeries {
    final RefusalDetails cause;
    final String condition;
    final String effect;
    final LongAdder seen = new LongAdder();
    final AtomicLong dueAt = new AtomicLong(Long.MIN_VALUE);

    /** How many of {@link #seen} some line stands for. Under the log's lock. */
    long logged;

    RefusalSeries(RefusalGroup kind, CompletedRequest first) {
      cause = kind.cause;
      condition = cause.condition(first);
      effect = kind.fallback == null ? "refused" : "fallback:" + kind.fallback.label();
    }
  }

  final AsyncLogWriter spool;
  private final Clock clock;
  private final JsonLineBuilder line = new JsonLineBuilder();
  private final RequestRateMeter total;
  private final Map<RefusalGroup, RefusalSeries> runs = new ConcurrentHashMap<>();
  private volatile Map<String, RequestRateMeter> routes = Map.of();
  private volatile LogRateLimiter ration = new LogRateLimiter(0, Duration.ofSeconds(1));
  private volatile boolean logsRefusals;

  DecisionLog(AsyncLogWriter spool, Clock clock) {
    this.spool = spool;
    this.clock = clock;
    total = new RequestRateMeter(clock.nanos());
  }

  void apply(Policy policy, int refusalsPerSecond) {
    flush();
    runs.clear();
    Map<String, RequestRateMeter> next = new HashMap<>();
    for (Route route : policy.routes()) {
      next.put(
          route.name(), routes.getOrDefault(route.name(), new RequestRateMeter(clock.nanos())));
    }
    routes = next;
    ration = new LogRateLimiter(refusalsPerSecond, Duration.ofSeconds(1));
    logsRefusals = refusalsPerSecond > 0;
  }

  synchronized void changed(StateChangeEvent event) {
    boolean isRoute = event.kind() == StateChangeEvent.EventKind.BREAKER;
    begin(event.atNanos(), event.subject(), event.kind().label(), event.trigger(), event.effect());
    addLoad(isRoute ? event.subject() : "", null);
    spool.add(line.end());
  }

  void served(CompletedRequest served) {
    total.count();
    RequestRateMeter route = routes.get(served.routeName());
    if (route != null) {
      route.count();
    }
    RefusalDetails cause = logsRefusals ? RefusalDetails.of(served) : null;
    if (cause != null) {
      RefusalGroup kind = new RefusalGroup(cause, served.fallback());
      RefusalSeries run = runs.get(kind);
      run =
          run != null ? run : runs.computeIfAbsent(kind, first -> new RefusalSeries(first, served));
      run.seen.increment();
      long now = served.loop().now();
      if (isDue(run, now, 0)) {
        write(run, served, now);
      }
    }
  }

  /** Moves the rates on, and tells of the refusals that no later one has come to tell of. */
  void tick() {
    long now = clock.nanos();
    total.tick(now);
    routes.values().forEach(route -> route.tick(now));
    for (RefusalSeries run : runs.values()) {
      if (unlogged(run) > 0 && isDue(run, now, SECOND)) {
        write(run, null, now);
      }
    }
  }

  /** Tells of every refusal that has only been counted. */
  void flush() {
    runs.values().forEach(run -> write(run, null, clock.nanos()));
  }

  /** Whether the run may have a line, which must have been due for {@code patience}. */
  private boolean isDue(RefusalSeries run, long now, long patience) {
    long due = run.dueAt.get();
    return now - patience >= due && run.dueAt.compareAndSet(due, now + SECOND) && ration.take(now);
  }

  private synchronized long unlogged(RefusalSeries run) {
    return run.seen.sum() - run.logged;
  }

  private synchronized void write(RefusalSeries run, @Nullable CompletedRequest example, long now) {
    long count = unlogged(run);
    if (count == 0) {
      return;
    }
    run.logged += count;
    begin(now, run.cause.route(), run.cause.type().label, run.condition, run.effect);
    addLoad(run.cause.route(), example == null ? null : example.traceId());
    line.member(LEFT_OUT).number(count - 1);
    if (example != null) {
      line.member(IP).text(example.ticket().context().address().toString());
      line.member(REQUEST_ID).sent(example.id());
    }
    spool.add(line.end());
  }

  private void begin(long at, String service, String type, String trigger, String effect) {
    line.start().member(TIMESTAMP).time(clock.epochMillisAt(at));
    line.member(SERVICE).text(service.isEmpty() ? NODE : service);
    line.member(TYPE).text(type).member(TRIGGER).text(trigger).member(EFFECT).text(effect);
  }

  private void addLoad(String route, @Nullable String traceId) {
    double perSecond = routes.getOrDefault(route, total).perSecond(clock.nanos());
    line.member(QPS).thousandths(Math.round(perSecond * 1000)).member(TRACE_ID).text(traceId);
  }
}
