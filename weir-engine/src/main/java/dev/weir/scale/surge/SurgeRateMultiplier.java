package dev.weir.scale.surge;

import dev.weir.breaker.BreakerStateMachine;
import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.limit.CounterStore;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.Rate;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.policy.SurgeSettings;
import dev.weir.request.IpAddress;
import dev.weir.scale.ClientCountSketch;
import dev.weir.scale.RateMultiplier;
import dev.weir.scale.RateMultiplierValue;
import dev.weir.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Loosens a limit while a crowd comes and the upstream is healthy.
 *
 * <p>A request only adds to striped counters. Once a second, one thread evaluates the upstream and,
 * at the end of each slice of the window, the traffic; the others go on under the last result.
 *
 * <p>Nodes that share the limit surge while any of them has a crowd and none has trouble.
 */
public final class SurgeRateMultiplier implements RateMultiplier {
  private static final long CHECK_NANOS = 1_000_000_000;
  private static final int LATENCY_MEMORY_WINDOWS = 10;
  private static final int MOST_DOUBLINGS = 4;

  private final String limit;
  private final Clock clock;
  private final BiConsumer<String, String> log;
  private final ClientCountSketch crowd;
  private final BaselineRequestRate mean = new BaselineRequestRate();
  private final SurgeUpstreamHealthCheck health = new SurgeUpstreamHealthCheck();
  private final AtomicLong nextCheck;
  private volatile RateMultiplierValue factor = RateMultiplierValue.ONE;

  /** Whether a request has come since the last check. An idle node's findings are old. */
  private volatile boolean inUse;

  private Map<String, RouteCallStats> routes = new LinkedHashMap<>();
  private Map<String, RouteCallStats> formerRoutes = Map.of();
  private SurgeSettings settings;
  private long sliceEnd;

  /** Slices still in the window that were counted under another length of it. */
  private int staleSlices;

  private boolean crowded;
  private boolean busy;
  private double timesMean;
  private boolean on;
  private boolean retired;
  private @Nullable FleetSurgeSignals peers;

  // This node's own findings, whatever its peers say.
  private boolean leads;
  private @Nullable String ownTrouble;

  /** How often this crowd's surges have hurt the upstream. Each time doubles the rest. */
  private int setbacks;

  private long restsUntil;

  public SurgeRateMultiplier(
      String limit,
      SurgeSettings settings,
      KeyHashSeed seed,
      Consumer<String> log,
      EventBus events,
      Clock clock) {
    long now = clock.nanos();
    this.limit = limit;
    this.clock = clock;
    this.log =
        (change, why) -> {
          log.accept("the surge of limit %s has %s: %s".formatted(limit, change, why));
          events.report(StateChangeEvent.EventKind.SURGE, limit, why, change);
        };
    this.crowd = new ClientCountSketch(seed);
    this.settings = settings;
    this.sliceEnd = now + sliceNanos();
    this.restsUntil = now;
    this.nextCheck = new AtomicLong(now);
  }

  /**
   * Keeps the mean and the last result. Each route must then be {@linkplain #watch watched} anew.
   */
  public synchronized void reconfigure(SurgeSettings next, long now) {
    long oldWindow = settings.window().toNanos();
    settings = next;
    if (next.window().toNanos() != oldWindow) {
      mean.stretch((double) next.window().toNanos() / oldWindow);
      staleSlices = ClientCountSketch.SLICES;
      sliceEnd = now;
    }
    formerRoutes = routes;
    routes = new LinkedHashMap<>();
    publish();
  }

  /** Names the store that counts the limit, or null if this node counts for itself. */
  public synchronized void shareThrough(@Nullable CounterStore store) {
    if (store == null) {
      peers = null;
    } else if (peers == null || !peers.store.equals(store)) {
      peers = new FleetSurgeSignals(store, limit, clock);
    }
  }

  /** Takes in a route that the limit is on, and gives where to report its calls. */
  public synchronized RouteCallStats watch(
      String route, @Nullable BreakerStateMachine breaker, List<ConcurrencyGate> gates) {
    RouteCallStats former = formerRoutes.get(route);
    RouteCallStats callStats = former == null ? new RouteCallStats(route) : former;
    callStats.watch(breaker, gates);
    routes.put(route, callStats);
    return callStats;
  }

  @Override
  public void passed() {
    health.passed.increment();
  }

  /** Ends it for good. */
  public synchronized void retire() {
    retired = true;
    nextCheck.set(Long.MAX_VALUE);
    end("the policy no longer has it");
  }

  @Override
  public RateMultiplierValue onRequest(String route, IpAddress clientAddress, Rate rate, long now) {
    catchUp(now);
    crowd.add(clientAddress);
    if (!inUse) {
      inUse = true;
    }
    return factor;
  }

  /** With no response to evaluate the upstream by, nothing is loosened. */
  @Override
  public RateMultiplierValue onDecisionRequest(
      String route, IpAddress clientAddress, Rate rate, long now) {
    return RateMultiplierValue.ONE;
  }

  @Override
  public double level(long now) {
    catchUp(now);
    return factor.times();
  }

  private void catchUp(long now) {
    long due = nextCheck.get();
    if (now >= due && nextCheck.compareAndSet(due, now + CHECK_NANOS)) {
      evaluate(now).run();
    }
  }

  /** Gives what is then to be said to the store, outside the lock. */
  private synchronized Runnable evaluate(long now) {
    for (int turns = 0; now >= sliceEnd; turns++) {
      crowd.turn();
      evaluateTraffic();
      sliceEnd = (turns < ClientCountSketch.SLICES ? sliceEnd : now) + sliceNanos();
    }
    nextCheck.accumulateAndGet(sliceEnd, Math::min);
    long window = settings.window().toNanos();
    double learning =
        (double) Math.min(CHECK_NANOS, sliceNanos()) / window / LATENCY_MEMORY_WINDOWS;
    ownTrouble = health.check(routes.values(), busy || crowded ? 0 : learning, now);
    decide(now);
    FleetSurgeSignals others = peers;
    boolean ownCrowd = leads;
    boolean unhealthy = ownTrouble != null && inUse;
    inUse = false;
    return others == null
        ? () -> {}
        : () -> others.exchange(ownCrowd, unhealthy, now, () -> decide(clock.nanos()));
  }

  private synchronized void decide(long now) {
    boolean troubleHeard = peers != null && peers.seeTrouble(now);
    boolean crowdHeard = peers != null && peers.seeCrowd(now);
    if (ownTrouble != null || troubleHeard) {
      long window = settings.window().toNanos();
      long rest = on ? window << Math.min(setbacks++, MOST_DOUBLINGS) : window;
      restsUntil = Math.max(restsUntil, now + rest);
      leads = false;
      end(ownTrouble == null ? "another gateway finds the upstream unhealthy" : ownTrouble);
      return;
    }
    setbacks = crowded ? setbacks : 0;
    leads = crowded && now >= restsUntil;
    if (leads) {
      start(
          "traffic from many clients is %s, and the upstream is healthy".formatted(timesItsMean()));
    } else if (crowdHeard) {
      start("another gateway has started it");
    } else if (peers == null) {
      end("traffic from many clients has fallen to " + timesItsMean());
    } else {
      end("no gateway reports traffic from many clients any more");
    }
  }

  private void evaluateTraffic() {
    if (staleSlices > 0) {
      staleSlices--;
      return;
    }
    ClientCountSketch.WindowTraffic traffic = crowd.traffic();
    double bar = crowded ? halfwayDown(settings.over()) : settings.over();
    timesMean = traffic.levelled() / mean.requests();
    busy = mean.isKnown() && traffic.total() >= bar * mean.requests();
    crowded = busy && timesMean >= bar && traffic.others() >= halfwayDown(bar) * mean.requests();
    mean.learn(traffic, crowded);
  }

  private void start(String reason) {
    if (!on && !retired) {
      on = true;
      publish();
      log.accept("started", reason);
    }
  }

  private void end(String reason) {
    if (on) {
      on = false;
      publish();
      log.accept("ended", reason);
    }
  }

  private void publish() {
    factor =
        on
            ? new RateMultiplierValue(settings.times(), RateMultiplierValue.NEVER)
            : RateMultiplierValue.ONE;
  }

  private String timesItsMean() {
    return String.format(Locale.ROOT, "%.1f times its mean", timesMean);
  }

  private long sliceNanos() {
    return settings.window().toNanos() / ClientCountSketch.SLICES;
  }

  /** Halfway from so many times the mean to the mean itself. */
  private static double halfwayDown(double times) {
    return (1 + times) / 2;
  }
}
