package dev.weir.gateway.proxy;

import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.engine.Ticket;
import dev.weir.gateway.answer.LimitNames;
import dev.weir.gateway.answer.RateLimitHeaders;
import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.Service;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.policy.Reply;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One policy, compiled for serving. A request stays with the site that it started on. */
public final class Site implements Service {
  final Plan plan;
  final Meters meters;
  final LimitNames limitNames;
  final RateLimitHeaders rateLimitHeaders;
  private final RouteSite[] routes;
  private final @Nullable ReplyPlan[] limitRefusals;

  public Site(Plan plan, Map<String, ServerGroup> upstreams, Meters meters) {
    this.plan = plan;
    this.meters = meters;
    this.limitNames = new LimitNames(plan);
    this.rateLimitHeaders =
        new RateLimitHeaders(plan.policy().serving().rateLimitHeaders(), limitNames);
    Map<Reply, ReplyPlan> shared = new HashMap<>();
    Function<@Nullable Reply, @Nullable ReplyPlan> refusals =
        reply -> reply == null ? null : shared.computeIfAbsent(reply, ReplyPlan::refusal);
    this.routes =
        plan.routes().stream()
            .map(route -> RouteSite.of(route.route(), upstreams, meters, refusals))
            .toArray(RouteSite[]::new);
    this.limitRefusals =
        plan.limits().stream()
            .map(limit -> refusals.apply(limit.limit().refusal()))
            .toArray(ReplyPlan[]::new);
  }

  public Plan plan() {
    return plan;
  }

  @Override
  public void serve(RequestHead request, CallerStream caller) {
    new Exchange(this, request, caller).start();
  }

  @Override
  public void reject(Problem problem, CallerStream caller) {
    meters.unrouted().record(caller.loop(), problem.status(), Ending.INVALID, 0);
    problem.answer().send(caller);
  }

  @Nullable RouteSite route(Ticket ticket) {
    RoutePlan route = ticket.route();
    return route == null ? null : routes[route.index()];
  }

  /** The nearest {@code refusal}: the violated limit's, then the route's, then Weir's own. */
  ReplyPlan refusal(Ticket ticket, RouteSite route) {
    ReplyPlan own = limitRefusals[ticket.limitAt(ticket.tightest()).index()];
    if (own != null) {
      return own;
    }
    if (route.refusal() != null) {
      return route.refusal();
    }
    return ticket.reason() == Ticket.Reason.MISSING_KEY
        ? ReplyPlan.MISSING_KEY
        : ReplyPlan.OVER_LIMIT;
  }
}
