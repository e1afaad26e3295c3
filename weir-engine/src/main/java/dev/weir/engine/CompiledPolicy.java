package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.BreakerStateMachine;
import dev.weir.engine.RequestContext.Kind;
import dev.weir.identity.ClientDirectory;
import dev.weir.limit.CounterStore;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.StatusSet;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.ClientAddressResolver;
import dev.weir.route.PreflightedRequest;
import dev.weir.route.RequestOrigin;
import dev.weir.route.RouteCandidate;
import dev.weir.route.Router;
import dev.weir.token.TokenClaims;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy, compiled and joined to its live state. Immutable, and safe for any thread. */
public final class CompiledPolicy {
  final @Nullable SharedStoreBinding fleet;
  private final Engine engine;
  private final Policy policy;
  private final Router router;
  private final ClientAddressResolver addresses;
  private final ClientDirectory clients;
  private final List<CompiledLimit> limits;
  private final Map<String, ConcurrencyGate> gates;
  private final List<CompiledRoute> routes;
  private final List<String> notes;
  private final UnroutedRules topLevel;
  private final @Nullable AbuseMonitor watch;

  CompiledPolicy(Engine engine, Policy policy, StateMigration succession) {
    this.engine = engine;
    this.fleet = succession.fleet;
    this.policy = policy;
    this.router = new Router(policy.routes());
    this.addresses = new ClientAddressResolver(policy.trustedProxies());
    this.clients = engine.callers().directory(policy, succession.reload);
    Map<String, CompiledLimit> byName = compileLimits(policy, succession);
    this.limits = List.copyOf(byName.values());
    this.gates = succession.gates(policy);
    this.routes = compileRoutes(policy, byName, gates, succession);
    succession.reload.onCommit(() -> routes.forEach(CompiledRoute::connectFeedback));
    this.notes = succession.notes();
    AbuseSettings abuse = policy.abuse();
    this.watch =
        abuse == null ? null : new AbuseMonitor(abuse, addresses, engine.flags(), engine.feed());
    this.topLevel =
        CompiledRoute.topLevel(
            plansOf(policy.limits(), byName),
            requireNonNull(byName.get(policy.preflights().fullName())),
            policy.clients());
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

  /**
   * Routes a request. Nothing is charged before {@link Ticket#advance}.
   *
   * @param resume runs on the lane whenever a pending ticket is worth advancing again
   */
  public Ticket open(RequestView request, Scheduler lane, Runnable resume) {
    engine.reportUntrustedProxy(request, addresses);
    RequestOrigin origin = addresses.origin(request);
    return ticket(facts(request, origin), request, origin, lane, resume);
  }

  /** The same for a request that its peer asks about, and whose address that peer vouches for. */
  public Ticket open(RequestView request, DecisionTerms inquiry, Scheduler lane, Runnable resume) {
    RequestOrigin origin = addresses.originBehindPeer(request);
    RequestContext facts = facts(request, origin);
    if (facts != null && !inquiry.routable()) {
      facts = unrouted(facts.kind, request, facts.target(), origin);
    }
    if (facts != null) {
      facts.inquiry = inquiry;
    }
    return ticket(facts, request, origin, lane, resume);
  }

  /**
   * Opens a ticket for a queued write, on the route that queued it. It meets no limits, is pending
   * only for a slot, and never falls back. If its path no longer gives the route's {@code rewrite}
   * its parameters, it is refused as a bad target.
   *
   * @return null if there is no longer such a route
   */
  public @Nullable Ticket openDelivery(
      String routeName, RequestView request, Scheduler lane, Runnable resume) {
    CompiledRoute route =
        routes.stream().filter(r -> r.route().name().equals(routeName)).findFirst().orElse(null);
    if (route == null) {
      return null;
    }
    RequestOrigin origin = addresses.origin(request);
    RequestTarget target = RequestTarget.parse(request.target());
    RequestContext facts =
        target == null
            ? null
            : new RequestContext(
                Kind.DELIVERY,
                request,
                target,
                origin,
                router.findOn(route.index(), target),
                route,
                clients);
    return ticket(facts, request, origin, lane, resume);
  }

  /** Opens a ticket for a call in code, on one of this plan's routes. It never falls back. */
  public Ticket openCall(
      CompiledRoute route, @Nullable String client, Scheduler lane, Runnable resume) {
    RequestContext facts = RequestContext.ofCall(route, client, clients);
    return ticket(facts, facts.request(), facts.origin, lane, resume);
  }

  private Ticket ticket(
      @Nullable RequestContext facts,
      RequestView request,
      RequestOrigin origin,
      Scheduler lane,
      Runnable resume) {
    return new Ticket(
        facts,
        origin.address(),
        addresses.trusts(request.peer()),
        policy.maintenance() != null,
        fleet == null ? CounterStore.memory() : fleet.store(),
        facts != null && facts.kind == Kind.REQUEST ? watch : null,
        lane,
        resume);
  }

  /** What a request would meet, and why. It charges nothing, but waits for its token's verdict. */
  public AdmissionPreview explain(RequestView request) {
    RequestOrigin origin = addresses.origin(request);
    RequestContext facts = facts(request, origin);
    if (facts == null) {
      return AdmissionPreview.ofBadTarget(origin);
    }
    if (clients.tokens() != null && !facts.recallClaims(engine.clock.nanos())) {
      CompletableFuture<TokenClaims> verified = new CompletableFuture<>();
      facts.verifyToken(verified::complete);
      facts.claims = verified.join();
    }
    if (watch != null) {
      watch.identify(facts, engine.clock.nanos());
    }
    return AdmissionPreview.of(
        facts,
        router.explain(facts.request(), facts.target(), origin),
        policy.maintenance() != null);
  }

  /** Null for a target that cannot be read. */
  private @Nullable RequestContext facts(RequestView request, RequestOrigin origin) {
    RequestTarget target = RequestTarget.parse(request.target());
    if (target == null) {
      return null;
    }
    PreflightedRequest announced = PreflightedRequest.by(request);
    if (announced != null) {
      RequestContext facts = routed(Kind.PREFLIGHT, announced, target, origin);
      if (facts.route != null && facts.route.setsCors()) {
        return facts;
      }
    }
    return routed(announced == null ? Kind.REQUEST : Kind.PREFLIGHT, request, target, origin);
  }

  private RequestContext routed(
      Kind kind, RequestView request, RequestTarget target, RequestOrigin origin) {
    RouteCandidate match = router.find(request, target, origin);
    return match == null
        ? unrouted(kind, request, target, origin)
        : new RequestContext(
            kind, request, target, origin, match, routes.get(match.index()), clients);
  }

  private RequestContext unrouted(
      Kind kind, RequestView request, RequestTarget target, RequestOrigin origin) {
    RequestContext facts = new RequestContext(kind, request, target, origin, null, null, clients);
    facts.topLevel = topLevel;
    return facts;
  }

  private static Map<String, CompiledLimit> compileLimits(
      Policy policy, StateMigration succession) {
    List<Limit> all = new ArrayList<>(policy.limits());
    policy.groups().values().forEach(group -> all.addAll(group.limits()));
    policy.routes().forEach(route -> all.addAll(route.limits()));
    all.add(policy.preflights());
    Map<String, CompiledLimit> byName = new LinkedHashMap<>();
    for (Limit limit : all) {
      if (!byName.containsKey(limit.fullName())) {
        CompiledLimit compiled = succession.limit(limit, byName.size());
        byName.put(limit.fullName(), compiled);
        if (!limit.warmUp().isZero()) {
          CompiledLimit warmUp = succession.warmUp(compiled, byName.size());
          byName.put(warmUp.limit().fullName(), warmUp);
        }
      }
    }
    return byName;
  }

  private static List<CompiledLimit> plansOf(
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
      StateMigration succession) {
    List<Route> routes = policy.routes();
    Map<String, RouteBreaker> ownBreakers = new HashMap<>();
    Map<String, List<RouteBreaker>> watchers = new HashMap<>();
    // Routes that are alike share these, which keeps them in the processor's cache.
    Map<StatusSet, StatusSet> failures = new HashMap<>();
    Map<List<CompiledLimit>, RouteLimits> lists = new HashMap<>();
    for (Route route : routes) {
      BreakerPolicy rule = route.breaker();
      if (rule != null) {
        BreakerStateMachine breaker = succession.breaker(route, rule);
        StatusSet failureOn = failures.computeIfAbsent(rule.failureOn(), first -> first);
        RouteBreaker own =
            new RouteBreaker(breaker, failureOn, rule.watch() != null, rule.settings().slowNanos());
        ownBreakers.put(route.name(), own);
        if (rule.watch() != null) {
          watchers.computeIfAbsent(rule.watch(), group -> new ArrayList<>()).add(own);
        }
      }
    }
    CompiledLimit preflights = requireNonNull(limits.get(policy.preflights().fullName()));
    List<CompiledRoute> plans = new ArrayList<>();
    for (Route route : routes) {
      List<CompiledLimit> met = plansOf(route.limits(), limits);
      plans.add(
          new CompiledRoute(
              route,
              plans.size(),
              lists.computeIfAbsent(met, all -> new RouteLimits(all, preflights)),
              ownBreakers.get(route.name()),
              watchers.getOrDefault(route.group(), List.of()),
              succession.inlets(route, gates),
              succession.usualLatency(route),
              policy.clients()));
    }
    return List.copyOf(plans);
  }
}
