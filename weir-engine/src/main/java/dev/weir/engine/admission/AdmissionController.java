package dev.weir.engine.admission;

import dev.weir.abuse.AbuseFlags;
import dev.weir.abuse.AbuseSampleQueue;
import dev.weir.engine.admission.AccessCheck.AccessStatus;
import dev.weir.engine.limit.DecisionServiceQuery;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.engine.route.UnroutedRequestRules;
import dev.weir.identity.ClientDirectory;
import dev.weir.limit.CounterStore;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.Policy;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.ClientAddressResolver;
import dev.weir.route.PreflightTargetRequest;
import dev.weir.route.ResolvedClientOrigin;
import dev.weir.route.RouteCandidate;
import dev.weir.route.Router;
import dev.weir.schedule.Scheduler;
import dev.weir.time.Clock;
import dev.weir.token.TokenClaims;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Routes requests under one policy and opens their tickets. Immutable, and safe for any thread. */
public final class AdmissionController {
  private final Router router;
  private final AccessRuleSelector access;

  /** Whether some route refuses a request that the top level's access rules would admit. */
  private final boolean anyRouteIsStricter;

  private final List<CompiledRoute> routes;
  private final UnroutedRequestRules topLevel;
  private final Function<RequestView, AdmissionRules> classifier;
  private final boolean allInMaintenance;
  private final boolean hasRedirects;
  private final ClientAddressResolver addresses;
  private final ClientDirectory clients;
  private final CounterStore store;
  private final @Nullable AbuseMonitor abuseMonitor;
  private final UntrustedProxyWarning proxyWarning;
  private final Clock clock;

  /**
   * The parts of the engine that admission uses, which outlast any one policy.
   *
   * @param finishedRequests takes the requests that an abuse detector may look at
   */
  public record EngineServices(
      Clock clock,
      AbuseFlags flags,
      AbuseSampleQueue finishedRequests,
      UntrustedProxyWarning proxyWarning) {}

  /**
   * Makes the controller of a compiled policy.
   *
   * @param classifier chooses the rules of each request that a client sends
   * @param store counts the policy's shared limits
   */
  public AdmissionController(
      Policy policy,
      List<CompiledRoute> routes,
      UnroutedRequestRules topLevel,
      Function<RequestView, AdmissionRules> classifier,
      ClientDirectory clients,
      CounterStore store,
      EngineServices services) {
    this.router = new Router(policy.routes());
    this.routes = routes;
    this.hasRedirects = routes.stream().anyMatch(route -> route.redirect != null);
    this.access = new AccessRuleSelector(router, routes);
    this.anyRouteIsStricter =
        policy.routes().stream().anyMatch(route -> !policy.access().isAsStrictAs(route.access()));
    this.topLevel = topLevel;
    this.classifier = classifier;
    this.allInMaintenance = policy.maintenance() != null;
    this.addresses = new ClientAddressResolver(policy.trustedProxies());
    this.clients = clients;
    this.store = store;
    AbuseSettings abuse = policy.abuse();
    this.abuseMonitor =
        abuse == null
            ? null
            : new AbuseMonitor(abuse, addresses, services.flags(), services.finishedRequests());
    this.proxyWarning = services.proxyWarning();
    this.clock = services.clock();
  }

  /**
   * Routes a request. Nothing is charged before {@link Ticket#advance}.
   *
   * @param resume runs on the scheduler whenever a pending ticket is worth advancing again
   */
  public Ticket open(RequestView request, Scheduler scheduler, Runnable resume) {
    proxyWarning.check(request, addresses);
    ResolvedClientOrigin origin = addresses.origin(request);
    return ticket(contextOf(request, origin), scheduler, resume);
  }

  /**
   * The same for a request that its peer asks about, and whose address that peer is trusted to
   * report.
   */
  public Ticket open(
      RequestView request, DecisionServiceQuery query, Scheduler scheduler, Runnable resume) {
    ResolvedClientOrigin origin = addresses.originBehindPeer(request);
    RequestContext context = contextOf(request, origin);
    if (!query.routable() && context.keyInputs() != null) {
      context = unrouted(context.rules(), request, context.target(), origin);
      // Its route is not known, and may be one that would refuse it.
      context.ambiguous = anyRouteIsStricter;
    }
    context.query = query;
    return ticket(context, scheduler, resume);
  }

  /**
   * Opens a ticket on the route of this name, whatever the request would match. If its path does
   * not give the route's {@code rewrite} its parameters, it is refused as a bad target.
   *
   * @return null if there is no such route
   */
  public @Nullable Ticket openOnRoute(
      String routeName,
      RequestView request,
      AdmissionRules rules,
      Scheduler scheduler,
      Runnable resume) {
    CompiledRoute route =
        routes.stream().filter(r -> r.route().name().equals(routeName)).findFirst().orElse(null);
    if (route == null) {
      return null;
    }
    ResolvedClientOrigin origin = addresses.origin(request);
    RequestTarget target = RequestTarget.parse(request.target());
    RequestContext context =
        target == null
            ? badTarget(request, origin)
            : new RequestContext(
                rules,
                request,
                target,
                origin,
                router.findOn(route.index(), target),
                route,
                clients);
    return ticket(context, scheduler, resume);
  }

  /** Opens a ticket that is never advanced, for a request that Weir serves before any route. */
  public Ticket openUnrouted(RequestView request, Scheduler scheduler) {
    RequestTarget target = RequestTarget.parse(request.target());
    ResolvedClientOrigin origin = addresses.origin(request);
    return ticket(
        target == null
            ? badTarget(request, origin)
            : unrouted(AdmissionRules.ORDINARY, request, target, origin),
        scheduler,
        () -> {});
  }

  /** Opens a ticket for a call in code, on one of this policy's routes. It never falls back. */
  public Ticket openCall(
      CompiledRoute route, @Nullable String client, Scheduler scheduler, Runnable resume) {
    RequestContext context = RequestContext.ofCall(route, client, clients);
    return ticket(context, scheduler, resume);
  }

  private Ticket ticket(RequestContext context, Scheduler scheduler, Runnable resume) {
    context.peerTrusted = addresses.trusts(context.request().peer());
    AbuseMonitor abuse = context.rules().checksClient() ? abuseMonitor : null;
    return new Ticket(context, allInMaintenance, store, abuse, scheduler, resume);
  }

  /**
   * What a request would meet, and why. It charges nothing, but waits for its token to be verified.
   */
  public AdmissionPreview explain(RequestView request) {
    ResolvedClientOrigin origin = addresses.origin(request);
    RequestContext context = contextOf(request, origin);
    if (context.keyInputs() == null) {
      return AdmissionPreview.ofBadTarget(origin);
    }
    if (clients.tokens() != null && !context.recallClaims(clock.nanos())) {
      CompletableFuture<TokenClaims> verified = new CompletableFuture<>();
      context.verifyToken(verified::complete);
      context.claims = verified.join();
    }
    RefusalReason denied = previewAccess(context);
    if (abuseMonitor != null) {
      abuseMonitor.identify(context, clock.nanos());
    }
    return AdmissionPreview.of(
        context,
        router.explain(
            context.request(),
            context.target(),
            origin,
            loops(context.request(), context.target(), origin)),
        allInMaintenance,
        denied);
  }

  /** Forward auth is not asked, so it and the rules that follow it are taken to pass. */
  private static @Nullable RefusalReason previewAccess(RequestContext context) {
    AccessCheck check = context.access();
    if (check == null) {
      return null;
    }
    if (!check.allowsAddress()) {
      return RefusalReason.FORBIDDEN;
    }
    AccessStatus status = context.ambiguous ? AccessStatus.PASSED : check.evaluate();
    if (status == AccessStatus.NEEDS_PASSWORD_CHECK) {
      CompletableFuture<Boolean> checked = new CompletableFuture<>();
      check.verifyPassword(Runnable::run, () -> checked.complete(true));
      checked.join();
      status = check.evaluate();
    }
    return switch (status) {
      case UNAUTHENTICATED -> RefusalReason.UNAUTHENTICATED;
      case FORBIDDEN -> RefusalReason.FORBIDDEN;
      default -> null;
    };
  }

  private RequestContext contextOf(RequestView request, ResolvedClientOrigin origin) {
    RequestTarget target = RequestTarget.parse(request.target());
    if (target == null) {
      return badTarget(request, origin);
    }
    AdmissionRules rules = classifier.apply(request);
    PreflightTargetRequest announced = rules.announcedBy(request);
    if (announced != null) {
      RequestContext context = routed(rules, announced, target, origin);
      CompiledRoute route = context.route();
      if (route != null && rules.takesAnnouncedRoute(route)) {
        return context;
      }
    }
    return routed(rules, request, target, origin);
  }

  private RequestContext badTarget(RequestView request, ResolvedClientOrigin origin) {
    return new RequestContext(AdmissionRules.ORDINARY, request, null, origin, null, null, clients);
  }

  private RequestContext routed(
      AdmissionRules rules,
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin) {
    RouteCandidate match = router.find(request, target, origin, loops(request, target, origin));
    if (match == null) {
      return unrouted(rules, request, target, origin);
    }
    RequestContext context =
        new RequestContext(
            rules, request, target, origin, match, routes.get(match.index()), clients);
    access.select(context, match);
    return context;
  }

  /** Tells the routes whose redirect would send this request to its own URL. */
  private Predicate<RouteCandidate> loops(
      RequestView request, RequestTarget target, ResolvedClientOrigin origin) {
    return !hasRedirects
        ? Router.NO_LOOPS
        : match -> {
          CompiledRoute route = routes.get(match.index());
          return route.redirect != null
              && new RequestContext(
                      AdmissionRules.ORDINARY, request, target, origin, match, route, clients)
                  .isRedirectedToItself();
        };
  }

  private RequestContext unrouted(
      AdmissionRules rules,
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin) {
    RequestContext context =
        new RequestContext(rules, request, target, origin, null, null, clients);
    context.topLevel = topLevel;
    context.restrictTo(topLevel.access);
    return context;
  }
}
