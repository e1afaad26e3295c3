package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.Outcome;
import dev.weir.policy.Clients;
import dev.weir.policy.Fallback;
import dev.weir.policy.Limit;
import dev.weir.policy.Route;
import dev.weir.policy.Source;
import dev.weir.policy.Statuses;
import dev.weir.policy.Usage;
import dev.weir.route.Rewrite;
import dev.weir.route.Split;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A route, with the limits and the breaker that its requests meet. */
public final class RoutePlan {

  private static final Rewrite[] NO_TEMPLATES = {};
  private static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";

  final LimitList limits;

  /** Null unless there are several shares. */
  final @Nullable Split split;

  /** The route's template and its fallbacks', all of which a request must be able to fill. */
  final Rewrite[] templates;

  /** By the name of each of its upstreams that has a {@code concurrency}. */
  final Map<String, Inlet> inlets;

  /** Whether anything here depends on a request's token. */
  final boolean readsClaims;

  private final List<String> bodyPointers;
  private final List<Usage> usages;
  private final Route route;
  private final int index;
  private final boolean setsCors;
  private final @Nullable RouteBreaker ownBreaker;
  private final @Nullable Feedback feedback;

  /** The breakers that watch this route's group. Its routes share the list. */
  private final List<RouteBreaker> watchers;

  RoutePlan(
      Route route,
      int index,
      LimitList limits,
      @Nullable RouteBreaker ownBreaker,
      List<RouteBreaker> watchers,
      Map<String, Inlet> inlets,
      Clients clients) {
    this.inlets = inlets.isEmpty() ? Map.of() : inlets;
    this.route = route;
    this.index = index;
    this.limits = limits;
    this.split = route.to().size() > 1 ? new Split(route.to()) : null;
    this.setsCors =
        route.cors() != null
            || route.responseHeaders().entrySet().stream()
                .anyMatch(
                    h -> h.getKey().equalsIgnoreCase(ALLOW_ORIGIN) && !h.getValue().isEmpty());
    this.templates =
        Stream.concat(
                Stream.ofNullable(route.shaping().rewrite()),
                route.fallbacks().stream()
                    .flatMap(
                        f -> Stream.ofNullable(f instanceof Fallback.To to ? to.rewrite() : null)))
            .filter(template -> template.contains("{"))
            .map(Rewrite::of)
            .toList()
            .toArray(NO_TEMPLATES);
    this.bodyPointers =
        route.limits().stream()
            .flatMap(limit -> limit.per().stream())
            .filter(part -> part.kind() == Source.Kind.BODY)
            .map(Source::name)
            .distinct()
            .toList();
    this.usages =
        route.limits().stream()
            .flatMap(limit -> Stream.ofNullable(limit.settle()))
            .distinct()
            .toList();
    this.readsClaims = clients.jwt() != null && readsClaims(route, !inlets.isEmpty(), clients);
    this.ownBreaker = ownBreaker;
    this.watchers = watchers;
    this.feedback =
        Feedback.of(
            route.name(),
            List.of(limits.forRequests),
            ownBreaker == null ? null : ownBreaker.breaker(),
            inlets.values());
  }

  /** Nobody reads the body of a request that has no route, so a key from there limits none. */
  static TopLevel topLevel(List<LimitPlan> all, LimitPlan preflights, Clients clients) {
    List<LimitPlan> limits =
        all.stream().filter(plan -> !has(plan.limit().per(), Source.Kind.BODY)).toList();
    List<Limit> rules = limits.stream().map(LimitPlan::limit).toList();
    return new TopLevel(
        new LimitList(limits, preflights),
        clients.jwt() != null && readsClaims(rules, false, clients));
  }

  public Route route() {
    return route;
  }

  /** The position in {@link Plan#routes}. */
  public int index() {
    return index;
  }

  /** Whether Weir, and not the upstream alone, lets other origins read the answers. */
  public boolean setsCors() {
    return setsCors;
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
  public List<Usage> usages() {
    return usages;
  }

  public @Nullable Breaker breaker() {
    return ownBreaker == null ? null : ownBreaker.breaker();
  }

  Outcome outcomeOf(int status) {
    return outcome(ownBreaker == null ? Statuses.SERVER_ERRORS : ownBreaker.failureOn(), status);
  }

  /**
   * Tells this route's breaker, those that watch it, and its limits how a call ended.
   *
   * @param status what the upstream answered, or 0. Where it explains the outcome, each watcher
   *     judges it by its own {@code failure_on}
   */
  void callEnded(long permit, Outcome outcome, int status, long latencyNanos, long now) {
    boolean wasClosed = feedback == null || feedback.isBreakerClosed(now);
    for (int i = 0; i < watchers.size(); i++) {
      RouteBreaker watcher = watchers.get(i);
      boolean byStatus = status != 0 && outcome == outcomeOf(status);
      Outcome seen = byStatus ? outcome(watcher.failureOn(), status) : outcome;
      watcher.breaker().observe(seen, latencyNanos, now);
    }
    if (ownBreaker != null && ownBreaker.watches()) {
      ownBreaker.breaker().recordUnjudged(permit, outcome, latencyNanos, now);
    } else if (ownBreaker != null) {
      ownBreaker.breaker().record(permit, outcome, latencyNanos, now);
    }
    if (feedback != null) {
      feedback.callEnded(outcome, status, latencyNanos, wasClosed, now);
    }
  }

  private static boolean readsClaims(Route route, boolean isGated, Clients clients) {
    boolean readsClient =
        isGated
            || route.to().size() > 1
            || route.fallbacks().stream().anyMatch(Fallback.Queue.class::isInstance);
    return readsClaims(route.limits(), readsClient, clients);
  }

  private static boolean readsClaims(List<Limit> limits, boolean namesClient, Clients clients) {
    boolean readsClient = namesClient;
    for (Limit limit : limits) {
      if (has(limit.per(), Source.Kind.CLAIM)) {
        return true;
      }
      readsClient |=
          has(limit.per(), Source.Kind.CLIENT)
              || !limit.plans().isEmpty()
              || LimitPlan.namesClients(limit.when())
              || LimitPlan.namesClients(limit.unless());
    }
    return readsClient && has(clients.sources(), Source.Kind.CLAIM);
  }

  private static boolean has(List<Source> sources, Source.Kind kind) {
    return sources.stream().anyMatch(source -> source.kind() == kind);
  }

  private static Outcome outcome(Statuses failureOn, int status) {
    return failureOn.contains(status) ? Outcome.FAILURE : Outcome.SUCCESS;
  }
}
