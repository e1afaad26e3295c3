package dev.weir.engine.route;

import dev.weir.access.CompiledAccess;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Fallback;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Limit;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.ResponseCostSource;
import dev.weir.policy.Route;
import dev.weir.route.PathRewrite;
import dev.weir.route.TrafficSplit;
import dev.weir.template.Placeholder;
import dev.weir.template.RedirectTemplate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A route, with the limits and the breaker that its requests meet. */
public final class CompiledRoute {

  private static final PathRewrite[] NO_TEMPLATES = {};

  /** See {@link #inChargingOrder}. */
  public final CompiledLimit[] limits;

  /** Null unless there are several shares. */
  public final @Nullable TrafficSplit split;

  /** The route's template and its fallbacks', all of which a request must be able to fill. */
  public final PathRewrite[] templates;

  public final @Nullable RedirectTemplate redirect;

  /** By the name of each of its upstreams that has a {@code concurrency}. */
  public final Map<String, RouteConcurrencyGate> gates;

  /** Whether anything here depends on a request's token. */
  private final boolean readsClaims;

  /** Null if anyone may use the route. */
  public final @Nullable CompiledAccess access;

  public final TypicalRouteLatency usualLatency;

  private final List<String> bodyPointers;
  private final List<ResponseCostSource> usages;
  private final Route route;
  private final int index;

  private final @Nullable RouteBreaker ownBreaker;
  private final @Nullable SurgeAndWarmUpFeedback feedback;

  /** The breakers that watch this route's group. Its routes share the list. */
  private final List<RouteBreaker> watchers;

  public CompiledRoute(
      Route route,
      int index,
      CompiledLimit[] limits,
      @Nullable RouteBreaker ownBreaker,
      List<RouteBreaker> watchers,
      Map<String, RouteConcurrencyGate> routeGates,
      TypicalRouteLatency usualLatency,
      ClientSettings clients,
      @Nullable CompiledAccess access) {
    this.access = access;
    this.usualLatency = usualLatency;
    this.gates = routeGates.isEmpty() ? Map.of() : routeGates;
    this.route = route;
    this.index = index;
    this.redirect = route.redirect();
    this.limits = limits;
    this.split = route.to().size() > 1 ? new TrafficSplit(route.to()) : null;

    this.templates =
        Stream.concat(
                Stream.ofNullable(route.transform().rewrite()),
                route.fallbacks().stream()
                    .flatMap(
                        f -> Stream.ofNullable(f instanceof Fallback.To to ? to.rewrite() : null)))
            .filter(template -> template.contains("{"))
            .map(PathRewrite::of)
            .toList()
            .toArray(NO_TEMPLATES);
    this.bodyPointers =
        route.limits().stream()
            .flatMap(limit -> limit.per().stream())
            .filter(part -> part.kind() == RequestAttribute.AttributeKind.BODY)
            .map(RequestAttribute::name)
            .distinct()
            .toList();
    this.usages =
        route.limits().stream()
            .flatMap(limit -> Stream.ofNullable(limit.settle()))
            .distinct()
            .toList();
    this.readsClaims = clients.jwt() != null && readsClaims(route, !routeGates.isEmpty(), clients);
    this.ownBreaker = ownBreaker;
    this.watchers = watchers;
    this.feedback =
        SurgeAndWarmUpFeedback.of(
            route.name(),
            List.of(limits),
            ownBreaker == null ? null : ownBreaker.breaker(),
            routeGates.values());
  }

  /** Has the surges of its limits watch this route, once they have taken on the new policy. */
  public void connectFeedback() {
    if (feedback != null) {
      feedback.connect();
    }
  }

  /** Nobody reads the body of a request that has no route, so a key from there limits none. */
  public static UnroutedRequestRules topLevel(
      List<CompiledLimit> all, ClientSettings clients, @Nullable CompiledAccess access) {
    List<CompiledLimit> limits =
        all.stream()
            .filter(
                compiledLimit ->
                    !has(compiledLimit.limit().per(), RequestAttribute.AttributeKind.BODY))
            .toList();
    List<Limit> rules = limits.stream().map(CompiledLimit::limit).toList();
    return new UnroutedRequestRules(
        inChargingOrder(limits),
        clients.jwt() != null && readsClaims(rules, false, clients),
        access);
  }

  /** The enforced limits, then those in shadow, each in the policy's order. */
  public static CompiledLimit[] inChargingOrder(List<CompiledLimit> limits) {
    return limits.stream()
        .sorted(Comparator.comparing(each -> each.limit().shadow()))
        .toArray(CompiledLimit[]::new);
  }

  public Route route() {
    return route;
  }

  /** The position in {@link CompiledPolicy#routes}. */
  public int index() {
    return index;
  }

  /** Whether its requests' tokens are verified. */
  public boolean readsClaims() {
    return readsClaims;
  }

  /** The places in a request's body that its limits take keys from. */
  public List<String> bodyPointers() {
    return bodyPointers;
  }

  /** The places in a response that its limits read the real cost from. */
  public List<ResponseCostSource> usages() {
    return usages;
  }

  public @Nullable BreakerStateMachine breaker() {
    return ownBreaker == null ? null : ownBreaker.breaker();
  }

  public CallOutcome outcomeOf(AttemptResult result) {
    return outcomeOf(
        result, ownBreaker == null ? HttpStatusSet.SERVER_ERRORS : ownBreaker.failureOn());
  }

  private CallOutcome outcomeOf(AttemptResult result, HttpStatusSet failureOn) {
    return switch (result.cause()) {
      case RESPONDED ->
          failureOn.contains(result.status()) ? CallOutcome.FAILURE : CallOutcome.SUCCESS;
      case CONNECT_FAILED, BROKEN, TIMED_OUT -> CallOutcome.FAILURE;
      case CLIENT_LEFT ->
          usualLatency.isFarBelow(result.latencyNanos())
              ? CallOutcome.FAILURE
              : CallOutcome.IGNORED;
      case NONE -> CallOutcome.IGNORED;
    };
  }

  /** Whether any breaker hears of this route's calls. */
  public boolean hasBreakers() {
    return ownBreaker != null || !watchers.isEmpty();
  }

  /**
   * Tells this route's breaker, those that watch it, and its limits how a call ended. Each breaker
   * classifies a status by its own {@code failure_on}.
   */
  public void callEnded(long permit, long client, AttemptResult result, long now) {
    CallOutcome outcome = outcomeOf(result);
    if (outcome == CallOutcome.SUCCESS) {
      usualLatency.add(result.latencyNanos(), now);
    }
    long cause =
        result.cause() == AttemptResult.AttemptEnd.CONNECT_FAILED
            ? BreakerStateMachine.ANY_CLIENT
            : client;
    boolean wasClosed = feedback == null || feedback.isBreakerClosed(client, now);
    for (int i = 0; i < watchers.size(); i++) {
      RouteBreaker watcher = watchers.get(i);
      CallOutcome seen = outcomeOf(result, watcher.failureOn());
      watcher.breaker().observe(cause, seen, watcher.latencyOf(result), now);
    }
    if (ownBreaker != null && ownBreaker.watches()) {
      ownBreaker
          .breaker()
          .recordUnjudged(permit, cause, outcome, ownBreaker.latencyOf(result), now);
    } else if (ownBreaker != null) {
      ownBreaker.breaker().record(permit, cause, outcome, ownBreaker.latencyOf(result), now);
    }
    if (feedback != null) {
      feedback.callEnded(outcome, result.status(), result.latencyNanos(), wasClosed, now);
    }
  }

  private static boolean readsClaims(Route route, boolean isGated, ClientSettings clients) {
    boolean readsClient =
        isGated
            || route.to().size() > 1
            || route.placeholders().anyMatch(each -> each.kind().isIdentity())
            || route.fallbacks().stream().anyMatch(Fallback::readsClient);
    return !route.filters().isEmpty()
        || route.placeholders().anyMatch(each -> each.kind() == Placeholder.PlaceholderKind.CLAIM)
        || readsClaims(route.limits(), readsClient, clients);
  }

  private static boolean readsClaims(
      List<Limit> limits, boolean namesClient, ClientSettings clients) {
    boolean readsClient = namesClient;
    for (Limit limit : limits) {
      if (has(limit.per(), RequestAttribute.AttributeKind.CLAIM)) {
        return true;
      }
      readsClient |=
          has(limit.per(), RequestAttribute.AttributeKind.CLIENT)
              || !limit.plans().isEmpty()
              || CompiledLimit.namesClients(limit.when())
              || CompiledLimit.namesClients(limit.unless());
    }
    return readsClient && has(clients.sources(), RequestAttribute.AttributeKind.CLAIM);
  }

  private static boolean has(List<RequestAttribute> sources, RequestAttribute.AttributeKind kind) {
    return sources.stream().anyMatch(source -> source.kind() == kind);
  }
}
