package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.StateChange;
import dev.weir.caller.KeyReader;
import dev.weir.event.Event;
import dev.weir.event.Events;
import dev.weir.limit.Counters;
import dev.weir.limit.Period;
import dev.weir.overload.Baseline;
import dev.weir.overload.Concurrency;
import dev.weir.overload.Gate;
import dev.weir.policy.BreakerRule;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.Source;
import dev.weir.policy.SurgeRule;
import dev.weir.policy.Upstream;
import dev.weir.scale.Learned;
import dev.weir.scale.Scale;
import dev.weir.scale.Surge;
import dev.weir.scale.WarmUp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands one plan's live state to the next by name, and notes what could not be kept. */
final class Succession {
  private final Engine engine;
  private final int maxKeys;
  private final Periods periods;
  private final Counts.Archive archive;
  private final Map<String, LimitPlan> oldLimits = new LinkedHashMap<>();
  private final Map<String, RoutePlan> oldRoutes = new HashMap<>();
  private final Map<String, Gate> oldGates;
  private final Map<String, LimitPlan> oldWarmUps = new HashMap<>();
  private final Set<String> keptLimits = new HashSet<>();
  private final List<String> notes = new ArrayList<>();

  final @Nullable Fleet fleet;
  private final boolean sameFleet;

  Succession(
      Engine engine,
      Policy policy,
      @Nullable Fleet fleet,
      @Nullable Plan old,
      Counts.Archive archive) {
    this.fleet = fleet;
    this.sameFleet =
        fleet != null && old != null && old.fleet != null && old.fleet.seed().equals(fleet.seed());
    this.engine = engine;
    this.maxKeys = policy.maxKeys();
    this.periods = new Periods(policy);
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
  LimitPlan limit(Limit limit, int index) {
    Set<Period> wanted = periods.of(limit);
    LimitPlan old = oldLimits.remove(limit.fullName());
    Counts before = old == null ? archive.find(limit.fullName()) : old.counts();
    Map<Period, Counters> counters =
        before == null ? new HashMap<>() : inherit(before, old, limit, wanted);
    if (old != null) {
      keptLimits.add(limit.fullName());
    }
    return new LimitPlan(
        limit,
        index,
        tables(limit, counters),
        !periods.otherRates(limit).isEmpty(),
        engine.watchesKeys,
        before == null ? engine.seed : before.seed(),
        limit.nodeScope() ? null : fleet,
        scaling(limit, old),
        old);
  }

  /** Compiles the counter of a limit's {@code warm_up}, after the limit itself. */
  LimitPlan warmUp(LimitPlan whole, int index) {
    Limit limit = whole.limit();
    Learned learned = whole.learned();
    Limit own = limit.whileWarming();
    LimitPlan old = oldWarmUps.get(own.fullName());
    WarmUp kept = old == null ? null : old.scale(WarmUp.class);
    WarmUp warmUp = kept == null ? new WarmUp(limit.warmUp()) : kept;
    warmUp.setLength(limit.warmUp());
    if (old == null && keptLimits.contains(limit.fullName())) {
      warmUp.assumeWarm(engine.clock.nanos());
    }
    Map<Period, Counters> counters = new HashMap<>();
    if (old != null && old.counts().basis().change(Counts.Basis.of(own)) == null) {
      old.counts().tables().forEach(table -> counters.put(table.period(), table));
    }
    // Requests for one counter are spread over the nodes, while a key's may all come to one.
    Fleet sharers = limit.nodeScope() || !limit.per().isEmpty() ? null : fleet;
    return new LimitPlan(
        own,
        index,
        tables(limit, counters),
        !periods.otherRates(limit).isEmpty(),
        engine.watchesKeys,
        engine.seed,
        null,
        new Scaling(
            learned == null ? warmUp : learned.beneath(warmUp),
            limit,
            engine.clock,
            sharers == null ? null : sharers.store()),
        old);
  }

  private @Nullable Scaling scaling(Limit limit, @Nullable LimitPlan old) {
    Surge surge = surge(limit, old);
    Scale scale = limit.learn() == null ? surge : learned(limit, old).beneath(surge);
    return scale == null ? null : new Scaling(scale, limit, engine.clock, null);
  }

  private Learned learned(Limit limit, @Nullable LimitPlan old) {
    Period period = limit.rate().period();
    String identity =
        "%s %s %d%s"
            .formatted(
                limit.fullName(),
                Fleet.space(limit, period).keyedBy(),
                period.nanos(),
                limit.nodeScope() ? " node" : "");
    Learned learned = old == null ? null : old.learned();
    if (learned != null && !learned.identity().equals(identity)) {
      notes.add("limit " + limit.fullName() + " learns afresh: its per, period or scope changed");
      learned = null;
    }
    if (learned == null) {
      learned = new Learned(limit, identity, engine.warnings, engine.events(), engine.clock);
    }
    learned.reconfigure(limit, limit.nodeScope() || fleet == null ? null : fleet.store());
    return learned;
  }

  private @Nullable Surge surge(Limit limit, @Nullable LimitPlan old) {
    SurgeRule rule = limit.surge();
    Surge surge = old == null ? null : old.scale(Surge.class);
    if (rule == null) {
      if (surge != null) {
        surge.retire();
      }
      return null;
    }
    if (surge == null) {
      String name = limit.fullName();
      surge = new Surge(name, rule, engine.seed, engine.warnings, engine.events(), engine.clock);
    } else {
      surge.reconfigure(rule, engine.clock.nanos());
    }
    surge.shareThrough(limit.nodeScope() || fleet == null ? null : fleet.store());
    return surge;
  }

  /** One for each of the limit's periods: the one that was kept, or else a new one. */
  private List<Counters> tables(Limit limit, Map<Period, Counters> kept) {
    List<Counters> tables = new ArrayList<>();
    for (Period period : periods.of(limit)) {
      Counters table =
          kept.computeIfAbsent(
              period,
              p -> new Counters(limit.algorithm(), p, limit.timezone(), maxKeys, engine.clock));
      table.setMaxKeys(maxKeys);
      tables.add(table);
    }
    return List.copyOf(tables);
  }

  /** The route's breaker, in the state that it had under the old plan. */
  Breaker breaker(Route route, BreakerRule rule) {
    RoutePlan old = oldRoutes.get(route.name());
    Breaker breaker = old == null ? null : old.breaker();
    if (breaker == null) {
      return new Breaker(
          rule.settings(),
          reporter(route.name(), engine.warnings, engine.events()),
          engine.clock.nanos());
    }
    breaker.reconfigure(rule.settings(), engine.clock.nanos());
    return breaker;
  }

  /** A gate for each upstream that has a {@code concurrency}, with what it had learnt. */
  Map<String, Gate> gates(Policy policy) {
    Map<String, Gate> gates = new LinkedHashMap<>();
    for (Upstream upstream : policy.upstreams().values()) {
      Concurrency bounds = upstream.concurrency();
      Gate old = oldGates.get(upstream.name());
      if (bounds != null && old != null) {
        old.reconfigure(bounds, engine.clock.nanos());
        gates.put(upstream.name(), old);
      } else if (bounds != null) {
        gates.put(upstream.name(), new Gate(bounds, engine.clock));
      }
    }
    return Collections.unmodifiableMap(gates);
  }

  /** The route's ways into gated upstreams, its fallbacks' too, by the upstream's name. */
  Map<String, Inlet> inlets(Route route, Map<String, Gate> gates) {
    RoutePlan old = oldRoutes.get(route.name());
    Map<String, Inlet> inlets = new HashMap<>();
    for (String upstream : route.upstreams()) {
      Gate gate = gates.get(upstream);
      Inlet before = old == null ? null : old.inlets.get(upstream);
      if (before != null && before.gate() == gate) {
        inlets.put(upstream, before);
      } else if (gate != null) {
        KeyReader callers =
            new KeyReader(
                List.of(new Source(Source.Kind.CLIENT, "")), Limit.Missing.IP, engine.seed);
        inlets.put(upstream, new Inlet(gate, new Baseline(), callers));
      }
    }
    return Map.copyOf(inlets);
  }

  /** What was reset or dropped, once every limit of the new policy has been compiled. */
  List<String> notes() {
    List<String> all = new ArrayList<>(notes);
    oldLimits.forEach(
        (name, old) ->
            all.add(
                "limit "
                    + name
                    + " is gone"
                    + (old.isShared()
                        ? "; its counts stay in the store until they run out"
                        : ", with its counts")));
    return List.copyOf(all);
  }

  /** With no {@code old} plan, the counts are saved ones, which lack the shorter periods. */
  private Map<Period, Counters> inherit(
      Counts before, @Nullable LimitPlan old, Limit limit, Set<Period> wanted) {
    Map<Period, Counters> kept = new HashMap<>();
    boolean shared = fleet != null && !limit.nodeScope();
    boolean wasShared = old != null && old.isShared();
    boolean moved = shared ? !wasShared || !sameFleet : wasShared;
    String change =
        moved ? "where it is counted changed" : before.basis().change(Counts.Basis.of(limit));
    if (change != null) {
      notes.add("limit " + limit.fullName() + " starts afresh: " + change);
      return kept;
    }
    for (Counters counters : before.tables()) {
      if (wanted.contains(counters.period())) {
        kept.put(counters.period(), counters);
      }
    }
    long expected = wanted.stream().filter(p -> old != null || Periods.outlivesRestart(p)).count();
    if (!before.basis().period().equals(limit.rate().period())) {
      notes.add("limit " + limit.fullName() + " starts afresh: its period changed");
    } else if (kept.size() < before.tables().size() || kept.size() < expected) {
      notes.add(
          "limit " + limit.fullName() + " starts afresh for clients whose rate has a new period");
    }
    return kept;
  }

  static List<Source> key(Limit limit) {
    return limit.per().stream()
        .map(
            part ->
                part.kind() == Source.Kind.HEADER
                    ? new Source(part.kind(), part.name().toLowerCase(Locale.ROOT))
                    : part)
        .toList();
  }

  /** Static, so that a breaker does not keep this object, and through it an old plan, alive. */
  private static Consumer<StateChange> reporter(
      String route, Consumer<String> warnings, Events events) {
    return change -> {
      String state = change.to().label();
      warnings.accept("the breaker of route %s is %s: %s".formatted(route, state, change.reason()));
      events.report(new Event(Event.Kind.BREAKER, route, change.reason(), state, change.atNanos()));
    };
  }
}
