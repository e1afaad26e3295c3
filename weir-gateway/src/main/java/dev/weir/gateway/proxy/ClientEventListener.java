package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.request.IpAddress;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;

/** Passes what a client does to its exchange, or to whatever that is waiting for. */
record ClientEventListener(Exchange exchange) implements ClientStream.RequestListener {
  @Override
  public void onData(ByteBuf data) {
    if (exchange.isTooLarge(exchange.body.add(data))) {
      data.release();
      exchange.respond(ProblemResponse.BODY_TOO_LARGE, RequestOutcome.INVALID);
    } else {
      requireNonNull(exchange.source()).onRequestData(data);
    }
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    exchange.body.end(ForwardedHeaders.requestTrailers(trailers, exchange.route.reservedHeaders));
    // The last data may have ended an attempt, and the next one then sends the end itself.
    ResponseSource source = exchange.source();
    if (source != null) {
      source.onRequestEnd();
    }
  }

  @Override
  public void onReadComplete() {
    ResponseSource source = exchange.source();
    if (source != null) {
      source.onRequestReadComplete();
    }
  }

  @Override
  public void onWritable() {
    ResponseSource source = exchange.source();
    if (source != null) {
      source.onClientWritable();
    }
  }

  @Override
  public void onHangUp() {
    exchange.onHangUp();
  }

  @Override
  public void onFault(ProblemResponse problem) {
    exchange.respond(problem, RequestOutcome.of(problem));
  }

  @Override
  public void onError(Throwable cause) {
    exchange.onError(cause);
  }

  @Override
  public long heldBytes() {
    return exchange.heldBytes();
  }

  @Override
  public int heldSockets() {
    return exchange.source() instanceof UpstreamAttempt ? 1 : 0;
  }

  @Override
  public IpAddress client() {
    return exchange.ticket.context().address();
  }
}
