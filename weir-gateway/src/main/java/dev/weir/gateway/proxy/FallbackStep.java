package dev.weir.gateway.proxy;

import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.fallback.cache.RouteCache;
import dev.weir.gateway.fallback.queue.WriteQueue;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.metrics.FallbackKind;

/** One link of a route's chain of fallbacks. */
interface FallbackStep {
  /** Answers the request or calls {@link Exchange#fallBack}, now or later. */
  void offer(Exchange exchange);

  static FallbackStep respond(ReplyPlan reply) {
    return exchange -> {
      exchange.degrade(FallbackKind.RESPOND);
      exchange.reply(reply, Ending.ALLOWED);
    };
  }

  static FallbackStep to(String upstream, Destination backup) {
    return exchange -> {
      if (exchange.maySend()) {
        new Detour(exchange, upstream, backup).start();
      } else {
        exchange.fallBack();
      }
    };
  }

  static FallbackStep cache(RouteCache cache) {
    return exchange -> {
      if (exchange.request.isWebSocket()) {
        exchange.fallBack();
      } else {
        cache.find(
            exchange.request,
            exchange.ticket.caller(),
            exchange.loop,
            stored -> Playback.answer(exchange, stored));
      }
    };
  }

  static FallbackStep queue(String route, WriteQueue queue) {
    return exchange -> new Enqueuing(exchange, route, queue).start();
  }
}
