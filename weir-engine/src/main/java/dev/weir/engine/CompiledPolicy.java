package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.access.AccessFileRegistry;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.engine.admission.AdmissionController;
import dev.weir.engine.cors.CorsPreflights;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.engine.route.RouteBreaker;
import dev.weir.engine.route.UnroutedRequestRules;
import dev.weir.engine.store.SharedStoreKeyNaming;
import dev.weir.identity.ClientDirectory;
import dev.weir.limit.CounterStore;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy, compiled and joined to its live state. Immutable, and safe for any thread. */
public final class CompiledPolicy {
  final @Nullable SharedStoreKeyNaming fleet;

  private final Policy policy;

  private final List<CompiledLimit> limits;
  private final Map<String, ConcurrencyGate> gates;
  private final List<CompiledRoute> routes;
  private final List<String> notes;
  private final AdmissionController admission;

  CompiledPolicy(Engine engine, Policy policy, ReloadStateCarryOver migration) {

    this.fleet = migration.fleet;
    this.policy = policy;
    ClientDirectory clients = engine.identities().directory(policy, migration.reload);
    Map<String, CompiledLimit> byName = compileLimits(policy, migration);
    this.limits = List.copyOf(byName.values());
    this.gates = migration.gates(policy);
    AccessFileRegistry.AccessCompiler access =
        engine.accessSources.prepare(policy, migration.reload);
    this.routes = compileRoutes(policy, byName, gates, access, migration);
    migration.reload.onCommit(() -> routes.forEach(CompiledRoute::connectFeedback));
    this.notes = migration.notes();
    UnroutedRequestRules topLevel =
        CompiledRoute.topLevel(
            compiledLimitsOf(policy.limits(), byName),
            policy.clients(),
            access.compile(policy.access()));

    CorsPreflights preflights =
        new CorsPreflights(requireNonNull(byName.get(policy.preflights().fullName())), routes);
    this.admission =
        new AdmissionController(
            policy,
            routes,
            topLevel,
            preflights::rulesFor,
            clients,
            fleet == null ? CounterStore.memory() : fleet.store(),
            engine.admissionServices);
  }

  public Policy policy() {
    return policy;
  }

  /** In the file's order. */
  public List<CompiledRoute> routes() {
    return routes;
  }

  /**
   * Each limit once: the top level's, then the groups', then the routes', then the preflights'. The
   * counter of a {@code warm_up} follows its limit.
   */
  public List<CompiledLimit> limits() {
    return limits;
  }

  /** By the name of each upstream that has a {@code concurrency}. */
  public Map<String, ConcurrencyGate> gates() {
    return gates;
  }

  /** What applying this policy reset, and why. */
  public List<String> notes() {
    return notes;
  }

  /** Opens the tickets of requests under this policy. */
  public AdmissionController admission() {
    return admission;
  }

  private static Map<String, CompiledLimit> compileLimits(
      Policy policy, ReloadStateCarryOver migration) {

    Map<String, CompiledLimit> byName = new LinkedHashMap<>();
    for (Limit limit : policy.countedLimits()) {
      CompiledLimit compiled = migration.limit(limit, byName.size());
      byName.put(limit.fullName(), compiled);
      if (!limit.warmUp().isZero()) {
        CompiledLimit warmUp = migration.warmUp(compiled, byName.size());
        byName.put(warmUp.limit().fullName(), warmUp);
      }
    }
    return byName;
  }

  private static List<CompiledLimit> compiledLimitsOf(
      List<Limit> limits, Map<String, CompiledLimit> byName) {
    return limits.stream()
        .flatMap(l -> l.warmUp().isZero() ? Stream.of(l) : Stream.of(l, l.whileWarming()))
        .map(l -> requireNonNull(byName.get(l.fullName())))
        .toList();
  }

  private static List<CompiledRoute> compileRoutes(
      Policy policy,
      Map<String, CompiledLimit> limits,
      Map<String, ConcurrencyGate> gates,
      AccessFileRegistry.AccessCompiler access,
      ReloadStateCarryOver migration) {
    List<Route> routes = policy.routes();
    Map<String, RouteBreaker> ownBreakers = new HashMap<>();
    Map<String, List<RouteBreaker>> watchers = new HashMap<>();
    // Routes that are alike share these, which keeps them in the processor's cache.
    Map<HttpStatusSet, HttpStatusSet> failures = new HashMap<>();
    Map<List<CompiledLimit>, CompiledLimit[]> lists = new HashMap<>();
    for (Route route : routes) {
      BreakerPolicy rule = route.breaker();
      if (rule != null) {
        BreakerStateMachine breaker = migration.breaker(route, rule);
        HttpStatusSet failureOn = failures.computeIfAbsent(rule.failureOn(), first -> first);
        RouteBreaker own =
            new RouteBreaker(breaker, failureOn, rule.watch() != null, rule.settings().slowNanos());
        ownBreakers.put(route.name(), own);
        if (rule.watch() != null) {
          watchers.computeIfAbsent(rule.watch(), group -> new ArrayList<>()).add(own);
        }
      }
    }

    List<CompiledRoute> compiledRoutes = new ArrayList<>();
    for (Route route : routes) {
      List<CompiledLimit> met = compiledLimitsOf(route.limits(), limits);
      compiledRoutes.add(
          new CompiledRoute(
              route,
              compiledRoutes.size(),
              lists.computeIfAbsent(met, CompiledRoute::inChargingOrder),
              ownBreakers.get(route.name()),
              watchers.getOrDefault(route.group(), List.of()),
              migration.routeGates(route, gates),
              migration.usualLatency(route),
              policy.clients(),
              access.compile(route.access())));
    }
    return List.copyOf(compiledRoutes);
  }
}
