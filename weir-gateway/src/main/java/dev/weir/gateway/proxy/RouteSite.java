package dev.weir.gateway.proxy;

import dev.weir.engine.RoutePlan;
import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.fallback.cache.RouteCache;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.gateway.usage.UsagePlan;
import dev.weir.policy.Cors;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.Shaping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the gateway needs of a route, looked up and compiled once. */
final class RouteSite {
  /**
   * Parts that hold no state, made once for all the routes that are alike in them. With thousands
   * of routes, each object that is a route's own costs its requests a miss in the processor's
   * cache.
   */
  static final class Alike {
    private record Way(List<Route.Share> to, Shaping shaping) {}

    private record Dress(Map<String, String> headers, @Nullable Cors cors) {}

    private final Map<Way, Destination[]> destinations = new HashMap<>();
    private final Map<Dress, Answers> answers = new HashMap<>();

    private Destination[] destinations(Route route, SiteParts parts) {
      return destinations.computeIfAbsent(
          new Way(route.to(), route.shaping()),
          way ->
              way.to().stream()
                  .map(share -> parts.destination(route, share.upstream(), null))
                  .toArray(Destination[]::new));
    }

    private Answers answers(Route route) {
      return answers.computeIfAbsent(
          new Dress(route.responseHeaders(), route.cors()),
          dress -> new Answers(dress.headers(), dress.cors()));
    }
  }

  private static final FallbackStep[] NO_FALLBACKS = {};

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

  RouteSite(RoutePlan plan, Policy policy, SiteParts parts, Alike alike) {
    Route route = plan.route();
    keyReading = KeyReading.Step.of(plan, policy);
    usage = UsagePlan.of(plan);
    to = alike.destinations(route, parts);
    fallbacks =
        route.fallbacks().stream()
            .map(fallback -> parts.step(route, fallback))
            .toList()
            .toArray(NO_FALLBACKS);
    cache = parts.cache().route(route.name());
    respond = route.respond() == null ? null : ReplyPlan.fixed(route.respond());
    refusal = parts.refusal(route.refusal());
    maintenance = route.maintenance() == null ? null : ReplyPlan.maintenance(route.maintenance());
    answers = alike.answers(route);
    meter = parts.meters().route(route.name());
    maxBodyBytes = route.maxBodyBytes();
    maxBufferBytes = route.maxBufferBytes();
    idempotent = route.idempotent();
  }

  /** What answers a request that has no route. */
  RouteSite(Policy policy, Meters meters) {
    to = new Destination[0];
    fallbacks = NO_FALLBACKS;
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
