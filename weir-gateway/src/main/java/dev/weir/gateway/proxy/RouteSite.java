package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.metrics.Histogram;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.policy.Reply;
import dev.weir.policy.Route;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the gateway needs of a route, looked up once. */
record RouteSite(
    Route route,
    @Nullable Destination to,
    @Nullable ReplyPlan respond,
    @Nullable ReplyPlan refusal,
    RouteMeter meter) {

  /** An upstream, with the meter for its latency. */
  record Destination(ServerGroup servers, Histogram latency) {}

  static RouteSite of(
      Route route,
      Map<String, ServerGroup> upstreams,
      Meters meters,
      Function<@Nullable Reply, @Nullable ReplyPlan> refusals) {
    String to = route.to().isEmpty() ? null : route.to().get(0).upstream();
    return new RouteSite(
        route,
        to == null ? null : new Destination(requireNonNull(upstreams.get(to)), meters.upstream(to)),
        route.respond() == null ? null : ReplyPlan.fixed(route.respond()),
        refusals.apply(route.refusal()),
        meters.route(route.name()));
  }
}
