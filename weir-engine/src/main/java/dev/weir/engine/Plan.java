package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.Breaker;
import dev.weir.caller.ClientDirectory;
import dev.weir.engine.Facts.Kind;
import dev.weir.limit.Store;
import dev.weir.overload.Gate;
import dev.weir.policy.Abuse;
import dev.weir.policy.BreakerRule;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.Statuses;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.route.Announced;
import dev.weir.route.CallerAddresses;
import dev.weir.route.Match;
import dev.weir.route.Origin;
import dev.weir.route.Router;
import dev.weir.token.Claims;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy, compiled and joined to its live state. Immutable, and safe for any thread. */
public final class Plan {
  final @Nullable Fleet fleet;
  private final Engine engine;
  private final Policy policy;
  private final Router router;
  private final CallerAddresses addresses;
  private final ClientDirectory clients;
  private final List<LimitPlan> limits;
  private final Map<String, Gate> gates;
  private final List<RoutePlan> routes;
  private final List<String> notes;
  private final TopLevel topLevel;
  private final @Nullable Watch watch;

  Plan(Engine engine, Policy policy, Succession succession) {
    this.engine = engine;
    this.fleet = succession.fleet;
    this.policy = policy;
    this.router = new Router(policy.routes());
    this.addresses = new CallerAddresses(policy.trustedProxies());
    this.clients = engine.callers().directory(policy);
    Map<String, LimitPlan> byName = compileLimits(policy, succession);
    this.limits = List.copyOf(byName.values());
    this.gates = succession.gates(policy);
    this.routes = compileRoutes(policy, byName, gates, succession);
    this.notes = succession.notes();
    Abuse abuse = policy.abuse();
    this.watch = abuse == null ? null : new Watch(abuse, addresses, engine.flags(), engine.feed());
    this.topLevel =
        RoutePlan.topLevel(
            plansOf(policy.limits(), byName),
            requireNonNull(byName.get(policy.preflights().fullName())),
            policy.clients());
  }

  public Policy policy() {
    return policy;
  }

  /** In the file's order. */
  public List<RoutePlan> routes() {
    return routes;
  }

  /**
   * Each limit once: the top level's, then the groups', then the routes', then the preflights'. The
   * counter of a {@code warm_up} follows its limit.
   */
  public List<LimitPlan> limits() {
    return limits;
  }

  /** By the name of each upstream that has a {@code concurrency}. */
  public Map<String, Gate> gates() {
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
  public Ticket open(Request request, Lane lane, Runnable resume) {
    engine.reportUntrustedProxy(request, addresses);
    Origin origin = addresses.origin(request);
    return ticket(facts(request, origin), request, origin, lane, resume);
  }

  /** The same for a request that its peer asks about, and whose address that peer vouches for. */
  public Ticket open(Request request, Inquiry inquiry, Lane lane, Runnable resume) {
    Origin origin = addresses.originBehindPeer(request);
    Facts facts = facts(request, origin);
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
      String routeName, Request request, Lane lane, Runnable resume) {
    RoutePlan route =
        routes.stream().filter(r -> r.route().name().equals(routeName)).findFirst().orElse(null);
    if (route == null) {
      return null;
    }
    Origin origin = addresses.origin(request);
    Target target = Target.parse(request.target());
    Facts facts =
        target == null
            ? null
            : new Facts(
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
  public Ticket openCall(RoutePlan route, @Nullable String client, Lane lane, Runnable resume) {
    Facts facts = Facts.ofCall(route, client, clients);
    return ticket(facts, facts.request(), facts.origin, lane, resume);
  }

  private Ticket ticket(
      @Nullable Facts facts, Request request, Origin origin, Lane lane, Runnable resume) {
    return new Ticket(
        facts,
        origin.address(),
        addresses.trusts(request.peer()),
        policy.maintenance() != null,
        fleet == null ? Store.memory() : fleet.store(),
        facts != null && facts.kind == Kind.REQUEST ? watch : null,
        lane,
        resume);
  }

  /** What a request would meet, and why. It charges nothing, but waits for its token's verdict. */
  public Prospect explain(Request request) {
    Origin origin = addresses.origin(request);
    Facts facts = facts(request, origin);
    if (facts == null) {
      return Prospect.ofBadTarget(origin);
    }
    if (clients.tokens() != null && !facts.recallClaims(engine.clock.nanos())) {
      CompletableFuture<Claims> verified = new CompletableFuture<>();
      facts.verifyToken(verified::complete);
      facts.claims = verified.join();
    }
    if (watch != null) {
      watch.identify(facts, engine.clock.nanos());
    }
    return Prospect.of(
        facts,
        router.explain(facts.request(), facts.target(), origin),
        policy.maintenance() != null);
  }

  /** Null for a target that cannot be read. */
  private @Nullable Facts facts(Request request, Origin origin) {
    Target target = Target.parse(request.target());
    if (target == null) {
      return null;
    }
    Announced announced = Announced.by(request);
    if (announced != null) {
      Facts facts = routed(Kind.PREFLIGHT, announced, target, origin);
      if (facts.route != null && facts.route.setsCors()) {
        return facts;
      }
    }
    return routed(announced == null ? Kind.REQUEST : Kind.PREFLIGHT, request, target, origin);
  }

  private Facts routed(Kind kind, Request request, Target target, Origin origin) {
    Match match = router.find(request, target, origin);
    return match == null
        ? unrouted(kind, request, target, origin)
        : new Facts(kind, request, target, origin, match, routes.get(match.index()), clients);
  }

  private Facts unrouted(Kind kind, Request request, Target target, Origin origin) {
    Facts facts = new Facts(kind, request, target, origin, null, null, clients);
    facts.topLevel = topLevel;
    return facts;
  }

  private static Map<String, LimitPlan> compileLimits(Policy policy, Succession succession) {
    List<Limit> all = new ArrayList<>(policy.limits());
    policy.groups().values().forEach(group -> all.addAll(group.limits()));
    policy.routes().forEach(route -> all.addAll(route.limits()));
    all.add(policy.preflights());
    Map<String, LimitPlan> byName = new LinkedHashMap<>();
    for (Limit limit : all) {
      if (!byName.containsKey(limit.fullName())) {
        LimitPlan compiled = succession.limit(limit, byName.size());
        byName.put(limit.fullName(), compiled);
        if (!limit.warmUp().isZero()) {
          LimitPlan warmUp = succession.warmUp(compiled, byName.size());
          byName.put(warmUp.limit().fullName(), warmUp);
        }
      }
    }
    return byName;
  }

  private static List<LimitPlan> plansOf(List<Limit> limits, Map<String, LimitPlan> byName) {
    return limits.stream()
        .flatMap(l -> l.warmUp().isZero() ? Stream.of(l) : Stream.of(l, l.whileWarming()))
        .map(l -> requireNonNull(byName.get(l.fullName())))
        .toList();
  }

  private static List<RoutePlan> compileRoutes(
      Policy policy,
      Map<String, LimitPlan> limits,
      Map<String, Gate> gates,
      Succession succession) {
    List<Route> routes = policy.routes();
    Map<String, RouteBreaker> ownBreakers = new HashMap<>();
    Map<String, List<RouteBreaker>> watchers = new HashMap<>();
    // Routes that are alike share these, which keeps them in the processor's cache.
    Map<Statuses, Statuses> failures = new HashMap<>();
    Map<List<LimitPlan>, LimitList> lists = new HashMap<>();
    for (Route route : routes) {
      BreakerRule rule = route.breaker();
      if (rule != null) {
        Breaker breaker = succession.breaker(route, rule);
        Statuses failureOn = failures.computeIfAbsent(rule.failureOn(), first -> first);
        RouteBreaker own = new RouteBreaker(breaker, failureOn, rule.watch() != null);
        ownBreakers.put(route.name(), own);
        if (rule.watch() != null) {
          watchers.computeIfAbsent(rule.watch(), group -> new ArrayList<>()).add(own);
        }
      }
    }
    LimitPlan preflights = requireNonNull(limits.get(policy.preflights().fullName()));
    List<RoutePlan> plans = new ArrayList<>();
    for (Route route : routes) {
      List<LimitPlan> met = plansOf(route.limits(), limits);
      plans.add(
          new RoutePlan(
              route,
              plans.size(),
              lists.computeIfAbsent(met, all -> new LimitList(all, preflights)),
              ownBreakers.get(route.name()),
              watchers.getOrDefault(route.group(), List.of()),
              succession.inlets(route, gates),
              policy.clients()));
    }
    return List.copyOf(plans);
  }
}
