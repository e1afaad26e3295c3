package dev.weir.engine;

import dev.weir.breaker.BreakerStateChange;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.LimitPeriods;
import dev.weir.engine.limit.LimitRateScaling;
import dev.weir.engine.limit.LimitState;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.engine.route.RouteConcurrencyGate;
import dev.weir.engine.route.TypicalRouteLatency;
import dev.weir.engine.store.SharedStoreKeyNaming;
import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.identity.LimitKeyResolver;
import dev.weir.limit.CounterStore;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Period;
import dev.weir.overload.BaselineLatency;
import dev.weir.overload.ConcurrencyBounds;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import dev.weir.policy.SurgeSettings;
import dev.weir.policy.Upstream;
import dev.weir.reload.ReloadTransaction;
import dev.weir.scale.RateMultiplier;
import dev.weir.scale.WarmUpRateMultiplier;
import dev.weir.scale.learn.LearnedRate;
import dev.weir.scale.surge.SurgeRateMultiplier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands one policy's live state to the next by name, and notes what could not be kept. That state
 * still serves the old policy, so every change to it waits for the reload's commit.
 */
final class ReloadStateCarryOver {
  private final Engine engine;
  private final int maxKeys;
  private final LimitPeriods periods;
  private final LimitState.SavedStates archive;
  private final Map<String, CompiledLimit> oldLimits = new LinkedHashMap<>();
  private final Map<String, CompiledRoute> oldRoutes = new HashMap<>();
  private final Map<String, ConcurrencyGate> oldGates;
  private final Map<String, CompiledLimit> oldWarmUps = new HashMap<>();
  private final Set<String> keptLimits = new HashSet<>();
  private final List<String> notes = new ArrayList<>();

  final ReloadTransaction reload;
  final @Nullable SharedStoreKeyNaming fleet;
  private final boolean sameFleet;

  ReloadStateCarryOver(
      Engine engine,
      Policy policy,
      @Nullable SharedStoreKeyNaming fleet,
      @Nullable CompiledPolicy old,
      LimitState.SavedStates archive,
      ReloadTransaction reload) {
    this.reload = reload;
    this.fleet = fleet;
    this.sameFleet =
        fleet != null && old != null && old.fleet != null && old.fleet.seed().equals(fleet.seed());
    this.engine = engine;
    this.maxKeys = policy.maxKeys();
    this.periods = new LimitPeriods(policy);
    this.archive = archive;
    this.oldGates = old == null ? Map.of() : old.gates();
    if (old != null) {
      old.limits()
          .forEach(
              limit ->
                  (limit.isWarmUp() ? oldWarmUps : oldLimits).put(limit.limit().fullName(), limit));
      old.routes().forEach(route -> oldRoutes.put(route.route().name(), route));
    }
  }

  /** Compiles a limit, with one set of counters for each period that any of its rates has. */
  CompiledLimit limit(Limit limit, int index) {
    CompiledLimit old = oldLimits.remove(limit.fullName());
    Map<Period, LimitCounters> counters = new HashMap<>();
    KeyHashSeed seed = inherit(limit, old, counters);
    if (old != null) {
      keptLimits.add(limit.fullName());
    }
    return new CompiledLimit(
        limit,
        index,
        tables(limit, counters),
        !periods.otherRates(limit).isEmpty(),
        engine.watchesKeys,
        seed,
        limit.nodeScope() ? null : fleet,
        scaling(limit, old),
        old);
  }

  /** Compiles the counter of a limit's {@code warm_up}, after the limit itself. */
  CompiledLimit warmUp(CompiledLimit whole, int index) {
    Limit limit = whole.limit();
    LearnedRate learned = whole.learned();
    Limit own = limit.whileWarming();
    CompiledLimit old = oldWarmUps.get(own.fullName());
    WarmUpRateMultiplier kept = old == null ? null : old.scale(WarmUpRateMultiplier.class);
    WarmUpRateMultiplier warmUp = kept == null ? new WarmUpRateMultiplier(limit.warmUp()) : kept;
    reload.onCommit(() -> warmUp.setLength(limit.warmUp()));
    if (old == null && keptLimits.contains(limit.fullName())) {
      reload.onCommit(() -> warmUp.assumeWarm(engine.clock.nanos()));
    }
    Map<Period, LimitCounters> counters = new HashMap<>();
    if (old != null
        && old.counts().countingRule().differenceFrom(LimitState.CountingRule.of(own)) == null) {
      old.counts().tables().forEach(table -> counters.put(table.period(), table));
    }
    // Requests for one counter are spread over the nodes, while a key's may all come to one.
    SharedStoreKeyNaming sharedStore = limit.nodeScope() || !limit.per().isEmpty() ? null : fleet;
    return new CompiledLimit(
        own,
        index,
        tables(limit, counters),
        !periods.otherRates(limit).isEmpty(),
        engine.watchesKeys,
        engine.seed,
        null,
        new LimitRateScaling(
            learned == null ? warmUp : learned.beneath(warmUp),
            limit,
            engine.clock,
            sharedStore == null ? null : sharedStore.store()),
        old);
  }

  private @Nullable LimitRateScaling scaling(Limit limit, @Nullable CompiledLimit old) {
    SurgeRateMultiplier surge = surge(limit, old);
    RateMultiplier scale = limit.learn() == null ? surge : learned(limit, old).beneath(surge);
    return scale == null ? null : new LimitRateScaling(scale, limit, engine.clock, null);
  }

  private LearnedRate learned(Limit limit, @Nullable CompiledLimit old) {
    Period period = limit.rate().period();
    String identity =
        "%s %s %d%s"
            .formatted(
                limit.fullName(),
                SharedStoreKeyNaming.space(limit, period).keyedBy(),
                period.nanos(),
                limit.nodeScope() ? " node" : "");
    LearnedRate kept = old == null ? null : old.learned();
    if (kept != null && !kept.identity().equals(identity)) {
      notes.add(
          "limit " + limit.fullName() + " learns from scratch: its per, period or scope changed");
      kept = null;
    }
    LearnedRate learned =
        kept == null
            ? new LearnedRate(limit, identity, engine.warnings, engine.events(), engine.clock)
            : kept;
    reload.onCommit(() -> learned.reconfigure(limit, storeOf(limit)));
    return learned;
  }

  private @Nullable SurgeRateMultiplier surge(Limit limit, @Nullable CompiledLimit old) {
    SurgeSettings settings = limit.surge();
    SurgeRateMultiplier kept = old == null ? null : old.scale(SurgeRateMultiplier.class);
    if (settings == null) {
      if (kept != null) {
        reload.onCommit(kept::retire);
      }
      return null;
    }
    SurgeRateMultiplier surge;
    if (kept == null) {
      String name = limit.fullName();
      surge =
          new SurgeRateMultiplier(
              name, settings, engine.seed, engine.warnings, engine.events(), engine.clock);
    } else {
      surge = kept;
      reload.onCommit(() -> kept.reconfigure(settings, engine.clock.nanos()));
    }
    reload.onCommit(() -> surge.shareThrough(storeOf(limit)));
    return surge;
  }

  /** Null if this node counts the limit for itself. */
  private @Nullable CounterStore storeOf(Limit limit) {
    return limit.nodeScope() || fleet == null ? null : fleet.store();
  }

  /** One for each of the limit's periods: the one that was kept, or else a new one. */
  private List<LimitCounters> tables(Limit limit, Map<Period, LimitCounters> kept) {
    List<LimitCounters> tables = new ArrayList<>();
    for (Period period : periods.of(limit)) {
      LimitCounters table =
          kept.computeIfAbsent(
              period,
              p ->
                  new LimitCounters(limit.algorithm(), p, limit.timezone(), maxKeys, engine.clock));
      reload.onCommit(() -> table.setMaxKeys(maxKeys));
      tables.add(table);
    }
    return List.copyOf(tables);
  }

  /** The route's breaker, in the state that it had under the old policy. */
  BreakerStateMachine breaker(Route route, BreakerPolicy rule) {
    CompiledRoute old = oldRoutes.get(route.name());
    BreakerStateMachine breaker = old == null ? null : old.breaker();
    if (breaker == null) {
      return new BreakerStateMachine(
          rule.settings(),
          reporter(route.name(), engine.warnings, engine.events()),
          engine.clock.nanos());
    }
    reload.onCommit(() -> breaker.reconfigure(rule.settings(), engine.clock.nanos()));
    return breaker;
  }

  TypicalRouteLatency usualLatency(Route route) {
    CompiledRoute old = oldRoutes.get(route.name());
    return old == null ? new TypicalRouteLatency() : old.usualLatency;
  }

  /** A gate for each upstream that has a {@code concurrency}, with what it had learnt. */
  Map<String, ConcurrencyGate> gates(Policy policy) {
    Map<String, ConcurrencyGate> gates = new LinkedHashMap<>();
    for (Upstream upstream : policy.upstreams().values()) {
      ConcurrencyBounds bounds = upstream.concurrency();
      ConcurrencyGate old = oldGates.get(upstream.name());
      if (bounds != null && old != null) {
        reload.onCommit(() -> old.reconfigure(bounds, engine.clock.nanos()));
        gates.put(upstream.name(), old);
      } else if (bounds != null) {
        gates.put(upstream.name(), new ConcurrencyGate(bounds, engine.clock));
      }
    }
    return Collections.unmodifiableMap(gates);
  }

  /** The route's ways into gated upstreams, its fallbacks' too, by the upstream's name. */
  Map<String, RouteConcurrencyGate> routeGates(Route route, Map<String, ConcurrencyGate> gates) {
    CompiledRoute old = oldRoutes.get(route.name());
    Map<String, RouteConcurrencyGate> routeGates = new HashMap<>();
    for (String upstream : route.upstreams()) {
      ConcurrencyGate gate = gates.get(upstream);
      RouteConcurrencyGate before = old == null ? null : old.gates.get(upstream);
      if (before != null && before.gate() == gate) {
        routeGates.put(upstream, before);
      } else if (gate != null) {
        LimitKeyResolver clients =
            new LimitKeyResolver(
                List.of(new RequestAttribute(RequestAttribute.AttributeKind.CLIENT, "")),
                Limit.OnMissingKey.IP,
                engine.seed);
        routeGates.put(upstream, new RouteConcurrencyGate(gate, new BaselineLatency(), clients));
      }
    }
    return Map.copyOf(routeGates);
  }

  /** What was reset or dropped, once every limit of the new policy has been compiled. */
  List<String> notes() {
    List<String> all = new ArrayList<>(notes);
    for (String name : oldLimits.keySet()) {
      all.add("limit " + name + " is gone; its counts are kept until they expire");
    }
    return List.copyOf(all);
  }

  /** Fills {@code kept} with the tables that the limit carries on with, and gives their seed. */
  private KeyHashSeed inherit(
      Limit limit, @Nullable CompiledLimit old, Map<Period, LimitCounters> kept) {
    Set<Period> wanted = periods.of(limit);
    LimitState.CountingRule countingRule = LimitState.CountingRule.of(limit);
    boolean shared = storeOf(limit) != null;
    boolean moved = old != null && (shared ? !old.isShared() || !sameFleet : old.isShared());
    List<LimitState> known = new ArrayList<>();
    if (old != null && !moved) {
      known.add(old.counts());
    }
    KeyHashSeed seed = takeTables(known, countingRule, wanted, kept);
    if (kept.size() < wanted.size()) {
      known.addAll(
          engine.retained.find(limit.fullName(), shared && fleet != null ? fleet.seed() : null));
      known.addAll(shared ? List.of() : archive.find(limit.fullName()));
      seed = takeTables(known, countingRule, wanted, kept);
    }
    LimitState before = old != null ? old.counts() : known.isEmpty() ? null : known.get(0);
    if (before == null) {
      return engine.seed;
    }
    noteReset(limit, before, old != null, moved, kept);
    return seed != null ? seed : (known.isEmpty() ? before : known.get(0)).seed();
  }

  /** The first table that fits sets the seed, which all of a limit's must share. Null for none. */
  private static @Nullable KeyHashSeed takeTables(
      List<LimitState> known,
      LimitState.CountingRule countingRule,
      Set<Period> wanted,
      Map<Period, LimitCounters> kept) {
    KeyHashSeed seed = null;
    for (LimitState counts : known) {
      for (LimitCounters table : counts.tables()) {
        if (counts.countingRule().differenceFrom(countingRule) == null
            && wanted.contains(table.period())
            && (seed == null || seed.equals(counts.seed()))) {
          seed = counts.seed();
          kept.putIfAbsent(table.period(), table);
        }
      }
    }
    return seed;
  }

  /** Unless the limit was {@code running}, its counts may be saved ones, without short periods. */
  private void noteReset(
      Limit limit,
      LimitState before,
      boolean running,
      boolean moved,
      Map<Period, LimitCounters> kept) {
    LimitState.CountingRule countingRule = LimitState.CountingRule.of(limit);
    String change =
        moved ? "where it is counted changed" : before.countingRule().differenceFrom(countingRule);
    if (change == null && !before.countingRule().period().equals(countingRule.period())) {
      change = "its period changed";
    }
    LimitCounters own = kept.get(countingRule.period());
    String name = "limit " + limit.fullName();
    if (change != null && own != null && !before.tables().contains(own)) {
      notes.add(name + " resumes the counts that it had under this definition");
    } else if (change != null) {
      notes.add(name + " starts from zero: " + change);
    } else if (!before.tables().stream().allMatch(table -> kept.containsKey(table.period()))
        || periods.of(limit).stream()
            .anyMatch(p -> !kept.containsKey(p) && (running || LimitPeriods.outlivesRestart(p)))) {
      notes.add(name + " starts from zero for clients whose rate has a new period");
    }
  }

  /** Static, so that a breaker does not keep this object, and through it an old policy, alive. */
  private static Consumer<BreakerStateChange> reporter(
      String route, Consumer<String> warnings, EventBus events) {
    return change -> {
      String state = change.to().label();
      warnings.accept("the breaker of route %s is %s: %s".formatted(route, state, change.reason()));
      events.report(
          new StateChangeEvent(
              StateChangeEvent.EventKind.BREAKER, route, change.reason(), state, change.atNanos()));
    };
  }
}
