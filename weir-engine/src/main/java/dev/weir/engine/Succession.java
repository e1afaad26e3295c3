package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.StateChange;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Counters;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.policy.Allowance;
import dev.weir.policy.BreakerRule;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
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
  private final Map<String, List<Allowance>> clientRates = new HashMap<>();
  private final Map<String, LimitPlan> oldLimits = new LinkedHashMap<>();
  private final Map<String, RoutePlan> oldRoutes = new HashMap<>();
  private final List<String> notes = new ArrayList<>();

  final @Nullable Fleet fleet;
  private final boolean sameFleet;

  Succession(Engine engine, Policy policy, @Nullable Fleet fleet, @Nullable Plan old) {
    this.fleet = fleet;
    this.sameFleet =
        fleet != null && old != null && old.fleet != null && old.fleet.seed().equals(fleet.seed());
    this.engine = engine;
    this.maxKeys = policy.maxKeys();
    for (var client : policy.clients().known().values()) {
      client
          .rates()
          .forEach(
              (name, own) -> clientRates.computeIfAbsent(name, n -> new ArrayList<>()).add(own));
    }
    if (old != null) {
      old.limits().forEach(limit -> oldLimits.put(limit.limit().fullName(), limit));
      old.routes().forEach(route -> oldRoutes.put(route.route().name(), route));
    }
  }

  /** Compiles a limit, with one set of counters for each period that any of its rates has. */
  LimitPlan limit(Limit limit, int index) {
    List<Allowance> others = new ArrayList<>(limit.plans().values());
    others.addAll(clientRates.getOrDefault(limit.fullName(), List.of()));
    Set<Period> periods = new LinkedHashSet<>(List.of(limit.rate().period()));
    for (Allowance other : others) {
      Rate rate = other.rate();
      if (rate != null) {
        periods.add(rate.period());
      }
    }

    LimitPlan old = oldLimits.remove(limit.fullName());
    Map<Period, Counters> counters = old == null ? new HashMap<>() : inherit(old, limit, periods);
    for (Period period : periods) {
      counters
          .computeIfAbsent(
              period,
              p -> new Counters(limit.algorithm(), p, limit.timezone(), maxKeys, engine.clock))
          .setMaxKeys(maxKeys);
    }
    return new LimitPlan(
        limit,
        index,
        periods.stream().map(counters::get).toList(),
        !others.isEmpty(),
        engine.seed,
        limit.nodeScope() ? null : fleet,
        old);
  }

  /** The route's breaker, in the state that it had under the old plan. */
  Breaker breaker(Route route, BreakerRule rule) {
    RoutePlan old = oldRoutes.get(route.name());
    Breaker breaker = old == null ? null : old.breaker();
    if (breaker == null) {
      return new Breaker(
          rule.settings(), reporter(route.name(), engine.warnings), engine.clock.nanos());
    }
    breaker.reconfigure(rule.settings(), engine.clock.nanos());
    return breaker;
  }

  /** What was reset or dropped, once every limit of the new policy has been compiled. */
  List<String> notes() {
    List<String> all = new ArrayList<>(notes);
    oldLimits.keySet().forEach(name -> all.add("limit " + name + " is gone, with its counts"));
    return List.copyOf(all);
  }

  private Map<Period, Counters> inherit(LimitPlan old, Limit limit, Set<Period> periods) {
    Map<Period, Counters> kept = new HashMap<>();
    boolean shared = fleet != null && !limit.nodeScope();
    boolean moved = shared ? !old.isShared() || !sameFleet : old.isShared();
    String change = moved ? "where it is counted changed" : change(old.limit(), limit);
    if (change != null) {
      notes.add("limit " + limit.fullName() + " starts afresh: " + change);
      return kept;
    }
    for (Counters counters : old.counters()) {
      if (periods.contains(counters.period())) {
        kept.put(counters.period(), counters);
      }
    }
    if (!old.limit().rate().period().equals(limit.rate().period())) {
      notes.add("limit " + limit.fullName() + " starts afresh: its period changed");
    } else if (kept.size() < old.counters().size() || kept.size() < periods.size()) {
      notes.add(
          "limit " + limit.fullName() + " starts afresh for clients whose rate has a new period");
    }
    return kept;
  }

  /** Why the old counts mean nothing under the new limit, whatever their period. */
  private static @Nullable String change(Limit old, Limit next) {
    if (old.algorithm() != next.algorithm()) {
      return "its algorithm changed from %s to %s"
          .formatted(old.algorithm().label(), next.algorithm().label());
    }
    if (!key(old).equals(key(next))) {
      return "its key (per) changed";
    }
    if (next.algorithm() == Algorithm.FIXED_WINDOW
        && !old.timezone().getRules().equals(next.timezone().getRules())) {
      return "its timezone changed";
    }
    return null;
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
  private static Consumer<StateChange> reporter(String route, Consumer<String> warnings) {
    return change ->
        warnings.accept(
            "the breaker of route %s is %s: %s"
                .formatted(
                    route,
                    change.to().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                    change.reason()));
  }
}
