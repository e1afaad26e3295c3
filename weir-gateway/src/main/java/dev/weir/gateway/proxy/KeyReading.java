package dev.weir.gateway.proxy;

import dev.weir.engine.RoutePlan;
import dev.weir.gateway.bodykey.BodyKeys;
import dev.weir.gateway.bodykey.KeyNeed;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/** Reads a request's body before its limits are asked, because one takes its key from there. */
final class KeyReading extends BodyReading {
  /** What a route needs for this. */
  record Step(KeyNeed need, BodyKeys keys) {
    /** Null for a route that never looks at a body. */
    static @Nullable Step of(RoutePlan route, Policy policy) {
      return route.bodyPointers().isEmpty() || route.route().maintenance() != null
          ? null
          : new Step(
              new KeyNeed(route.route().limits(), policy.trustedProxies()),
              new BodyKeys(route.bodyPointers()));
    }

    /** Ends the exchange or runs it, now or later. */
    void start(Exchange exchange) {
      KeyNeed.By asker = need.of(exchange.request, exchange.ticket.target());
      if (asker == KeyNeed.By.NONE) {
        exchange.run();
      } else {
        new KeyReading(exchange, keys, asker == KeyNeed.By.ENFORCED).start();
      }
    }
  }

  private final BodyKeys keys;
  private final boolean enforced;

  /** A body that waits for another thread, and is dropped if its caller leaves first. */
  private volatile byte @Nullable [] unread;

  private KeyReading(Exchange exchange, BodyKeys keys, boolean enforced) {
    super(exchange);
    this.keys = keys;
    this.enforced = enforced;
  }

  /** A stream may not end until it is answered, and a limit in shadow must not hold one up. */
  private void start() {
    RequestHead request = exchange.request;
    if (!request.hasBody()) {
      onWhole();
    } else if (request.isGrpc() || (!enforced && request.contentLength() < 0)) {
      proceed(keys.unclear());
    } else if (request.contentLength() > exchange.route.maxBufferBytes) {
      giveUp(Problem.KEY_OUT_OF_REACH);
    } else {
      collect();
    }
  }

  @Override
  void onOverflow() {
    giveUp(exchange.body.isPastItsCap() ? Problem.KEY_OUT_OF_REACH : Problem.NO_ROOM_FOR_BODY);
  }

  @Override
  void onWhole() {
    byte[] body = exchange.body.bytes();
    if (BodyKeys.isQuick(exchange.request.headers(), body)) {
      found(read(body));
      return;
    }
    unread = body;
    CompletableFuture.supplyAsync(this::readUnlessCancelled, ForkJoinPool.commonPool())
        .whenCompleteAsync(
            (values, error) -> found(error == null ? values : keys.unclear()), exchange.loop);
  }

  private @Nullable Map<String, List<String>> readUnlessCancelled() {
    byte[] body = unread;
    unread = null;
    return body == null ? null : read(body);
  }

  @Override
  public void cancel() {
    unread = null;
  }

  private @Nullable Map<String, List<String>> read(byte[] body) {
    RequestHead request = exchange.request;
    return keys.read(request.target(), request.headers(), body, exchange.route.maxBufferBytes);
  }

  private void found(@Nullable Map<String, List<String>> values) {
    if (exchange.isSettled()) {
      return;
    }
    if (values == null) {
      giveUp(Problem.KEY_OUT_OF_REACH);
    } else {
      proceed(values);
    }
  }

  private void giveUp(Problem why) {
    if (enforced) {
      exchange.answer(why, why == Problem.NO_ROOM_FOR_BODY ? Ending.FAILED : Ending.INVALID);
    } else {
      proceed(keys.unclear());
    }
  }

  private void proceed(Map<String, List<String>> values) {
    exchange.ticket.bodyRead(values);
    exchange.run();
  }
}
