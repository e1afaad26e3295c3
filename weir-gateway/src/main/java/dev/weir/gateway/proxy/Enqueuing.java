package dev.weir.gateway.proxy;

import dev.weir.engine.Ticket;
import dev.weir.gateway.fallback.queue.WriteQueue;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.RequestHead;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** Reads a write to its end, hands it to the queue, and answers 202 once the broker has it. */
final class Enqueuing extends BodyReading {
  private final String route;
  private final WriteQueue queue;

  Enqueuing(Exchange exchange, String route, WriteQueue queue) {
    super(exchange);
    this.route = route;
    this.queue = queue;
  }

  void start() {
    RequestHead request = exchange.request;
    if (request.isSafe()
        || request.isGrpc()
        || !exchange.maySend()
        || request.contentLength() > exchange.route.maxBufferBytes) {
      exchange.fallBack();
    } else {
      collect();
    }
  }

  @Override
  void onOverflow() {
    exchange.fallBack();
  }

  @Override
  void onWhole() {
    Ticket ticket = exchange.ticket;
    queue.offer(
        route,
        exchange.request,
        exchange.body.bytes(),
        ticket.caller(),
        ticket.clientName(),
        exchange.id().toString(),
        exchange.loop,
        this::onOffered);
  }

  private void onOffered(@Nullable String id) {
    exchange.loop.nanos();
    if (id == null || exchange.isSettled()) {
      exchange.fallBack();
    } else {
      AsciiString json = AsciiString.of("{\"id\":\"" + id + "\"}");
      exchange.degrade(FallbackKind.QUEUE);
      exchange.answer(
          new Answer(HttpResponseStatus.ACCEPTED, "application/json", json), Ending.ALLOWED);
    }
  }
}
