package dev.weir.gateway.proxy;

import dev.weir.engine.RoutePlan;
import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.fallback.cache.RouteCache;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.gateway.usage.UsagePlan;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import org.jspecify.annotations.Nullable;

/** What the gateway needs of a route, looked up and compiled once. */
final class RouteSite {
  /** One for each share of the route's {@code to}. */
  final Destination[] to;

  final FallbackStep[] fallbacks;
  final @Nullable RouteCache cache;
  final @Nullable ReplyPlan respond;
  final @Nullable ReplyPlan refusal;
  final @Nullable ReplyPlan maintenance;
  final KeyReading.@Nullable Step keyReading;
  final @Nullable UsagePlan usage;
  final Answers answers;
  final RouteMeter meter;
  final long maxBodyBytes;
  final long maxBufferBytes;
  final boolean idempotent;

  RouteSite(RoutePlan plan, Policy policy, SiteParts parts) {
    Route route = plan.route();
    keyReading = KeyReading.Step.of(plan, policy);
    usage = UsagePlan.of(plan);
    to =
        route.to().stream()
            .map(share -> parts.destination(route, share.upstream(), null))
            .toArray(Destination[]::new);
    fallbacks =
        route.fallbacks().stream()
            .map(fallback -> parts.step(route, fallback))
            .toArray(FallbackStep[]::new);
    cache = parts.cache().route(route.name());
    respond = route.respond() == null ? null : ReplyPlan.fixed(route.respond());
    refusal = parts.refusal(route.refusal());
    maintenance = route.maintenance() == null ? null : ReplyPlan.maintenance(route.maintenance());
    answers = new Answers(route.responseHeaders(), route.cors());
    meter = parts.meters().route(route.name());
    maxBodyBytes = route.maxBodyBytes();
    maxBufferBytes = route.maxBufferBytes();
    idempotent = route.idempotent();
  }

  /** What answers a request that has no route. */
  RouteSite(Policy policy, Meters meters) {
    to = new Destination[0];
    fallbacks = new FallbackStep[0];
    keyReading = null;
    usage = null;
    cache = null;
    respond = null;
    refusal = policy.refusal() == null ? null : ReplyPlan.refusal(policy.refusal());
    maintenance = policy.maintenance() == null ? null : ReplyPlan.maintenance(policy.maintenance());
    answers = new Answers(policy.responseHeaders(), null);
    meter = meters.unrouted();
    maxBodyBytes = Long.MAX_VALUE;
    maxBufferBytes = 0;
    idempotent = false;
  }
}
