package dev.weir.gateway.proxy;

import dev.weir.answer.LimitNames;
import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.engine.Ticket;
import dev.weir.gateway.answer.RateLimitHeaders;
import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.fallback.cache.AnswerCache;
import dev.weir.gateway.fallback.cache.Recording;
import dev.weir.gateway.fallback.cache.RouteCache;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.gateway.stream.Service;
import dev.weir.gateway.telemetry.Telemetry;
import org.jspecify.annotations.Nullable;

/** One policy, compiled for serving. A request stays with the site that it started on. */
public final class Site implements Service {
  final Plan plan;
  final Meters meters;
  final Telemetry telemetry;
  final BodyRoom bodyRoom;
  final LimitNames limitNames;
  final RateLimitHeaders rateLimitHeaders;
  private final AnswerCache cache;
  private final RouteSite[] routes;
  private final RouteSite unrouted;
  private final @Nullable ReplyPlan[] limitRefusals;

  public Site(Plan plan, SiteParts parts) {
    this.plan = plan;
    this.meters = parts.meters();
    this.telemetry = parts.telemetry();
    this.bodyRoom = parts.bodyRoom();
    this.cache = parts.cache();
    this.limitNames = new LimitNames(plan);
    this.rateLimitHeaders =
        new RateLimitHeaders(plan.policy().serving().rateLimitHeaders(), limitNames);
    RouteSite.Alike alike = new RouteSite.Alike();
    this.routes =
        plan.routes().stream()
            .map(route -> new RouteSite(route, plan.policy(), parts, alike))
            .toArray(RouteSite[]::new);
    this.unrouted = new RouteSite(plan.policy(), meters);
    this.limitRefusals =
        plan.limits().stream()
            .map(limit -> parts.refusal(limit.limit().refusal()))
            .toArray(ReplyPlan[]::new);
  }

  public Plan plan() {
    return plan;
  }

  @Override
  public void serve(RequestHead request, CallerStream caller) {
    new Exchange(this, request, caller, Role.CLIENT).start();
  }

  /** Judges a request that another proxy holds. */
  public void decide(RequestHead request, Asker asker) {
    new Exchange(this, request, asker, new Role.Asking(asker)).start();
  }

  @Override
  public void reject(Problem problem, CallerStream caller) {
    unrouted.meter.record(caller.loop(), problem.status(), Ending.INVALID, 0);
    unrouted.answers.reject(problem, caller);
  }

  RouteSite route(Ticket ticket) {
    RoutePlan route = ticket.route();
    return route == null ? unrouted : routes[route.index()];
  }

  /** The nearest {@code refusal}: the violated limit's, then the route's, then Weir's own. */
  ReplyPlan refusal(Ticket ticket, RouteSite route) {
    ReplyPlan own = limitRefusals[ticket.limitAt(ticket.tightest()).index()];
    if (own != null) {
      return own;
    }
    if (route.refusal != null) {
      return route.refusal;
    }
    return ticket.reason() == Ticket.Reason.MISSING_KEY
        ? ReplyPlan.MISSING_KEY
        : ReplyPlan.OVER_LIMIT;
  }

  /**
   * Tells the cache of a good answer, and gives the recording of its body if it is to be stored.
   */
  @Nullable Recording noteAnswer(
      Exchange exchange, ResponseHead response, boolean primary, long sentAt) {
    RequestHead request = exchange.request;
    RouteCache own = exchange.route.cache;
    if (!request.isSafe()) {
      cache.onWrite(request, response);
    } else if (own != null && primary) {
      return own.record(request, exchange.ticket.caller(), response, sentAt, exchange.loop.now());
    }
    return null;
  }
}
