package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.fallback.cache.AnswerCache;
import dev.weir.gateway.fallback.queue.Queues;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.telemetry.Telemetry;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.policy.Fallback;
import dev.weir.policy.Reply;
import dev.weir.policy.Route;
import dev.weir.policy.Shaping;
import dev.weir.route.Rewrite;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The live state that a site is compiled against, already brought up to its policy. */
public record SiteParts(
    Map<String, ServerGroup> upstreams,
    AnswerCache cache,
    Queues queues,
    BodyRoom bodyRoom,
    Meters meters,
    Telemetry telemetry) {

  /** An upstream as a route uses it, or as one of the route's fallbacks does. */
  Destination destination(Route route, String upstream, Fallback.@Nullable To fallback) {
    Shaping shaping = route.shaping();
    return Destination.of(
        requireNonNull(upstreams.get(upstream)),
        meters.upstream(upstream),
        fallback != null && fallback.rewrite() != null
            ? Rewrite.of(fallback.rewrite())
            : Rewrite.of(shaping),
        shaping.preserveHost(),
        List.of(shaping.setHeaders(), fallback == null ? Map.of() : fallback.setHeaders()));
  }

  FallbackStep step(Route route, Fallback fallback) {
    if (fallback instanceof Fallback.To to) {
      return FallbackStep.to(to.upstream(), destination(route, to.upstream(), to));
    }
    if (fallback instanceof Fallback.Queue queue) {
      return FallbackStep.queue(route.name(), queues.queue(queue));
    }
    if (fallback instanceof Fallback.Respond respond) {
      return FallbackStep.respond(ReplyPlan.fixed(respond.reply()));
    }
    return FallbackStep.cache(requireNonNull(cache.route(route.name())));
  }

  @Nullable ReplyPlan refusal(@Nullable Reply reply) {
    return reply == null ? null : ReplyPlan.refusal(reply);
  }
}
