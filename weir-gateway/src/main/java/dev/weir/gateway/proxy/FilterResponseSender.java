package dev.weir.gateway.proxy;

import dev.weir.gateway.cache.CachedResponse;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.plugin.Response;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.util.function.LongSupplier;

/**
 * Sends a response that a filter or the cache has given, in parts, so that a slow client holds no
 * copy.
 */
final class FilterResponseSender implements ResponseSource {
  private static final int PART_BYTES = 32 * 1024;

  private final Exchange exchange;
  private final CachedResponse response;
  private final RequestOutcome outcome;
  private final LongSupplier heldBytes;
  private int sent;

  private FilterResponseSender(
      Exchange exchange, CachedResponse response, RequestOutcome outcome, LongSupplier heldBytes) {
    this.heldBytes = heldBytes;
    this.exchange = exchange;
    this.response = response;
    this.outcome = outcome;
    this.sent =
        exchange.request.httpMethod().equals(HttpMethod.HEAD) ? response.end() : response.start();
  }

  static void send(Exchange exchange, Response response, RequestOutcome outcome) {
    HttpResponseStatus status = HttpResponseStatus.valueOf(response.status());
    if (exchange.expectsGrpcStatus(response.status())) {
      exchange.respond(new LocalResponse(status, null, AsciiString.EMPTY_STRING), outcome);
      return;
    }
    exchange.mode.decided(exchange, outcome, response.status());
    HeaderList headers = FilterHeaders.listOf(response.headers());
    new FilterResponseSender(
            exchange,
            new CachedResponse(status, headers, response.body()),
            outcome,
            () -> response.body().length)
        .start();
  }

  static void send(Exchange exchange, CachedResponse response, LongSupplier heldBytes) {
    new FilterResponseSender(exchange, response, RequestOutcome.ALLOWED, heldBytes).start();
  }

  private void start() {
    long length =
        response.status().code() == 304
            ? HttpStream.UNKNOWN_LENGTH
            : response.end() - response.start();
    exchange.relay(new ResponseHead(response.status(), response.headers(), length), this);
    onClientWritable();
  }

  @Override
  public long heldBytes() {
    return heldBytes.getAsLong();
  }

  @Override
  public void onClientWritable() {
    byte[] body = response.body();
    while (sent < response.end()) {
      if (!exchange.response.isWritable()) {
        exchange.client.flush();
        return;
      }
      int size = Math.min(PART_BYTES, response.end() - sent);
      exchange.response.sendData(Unpooled.wrappedBuffer(body, sent, size));
      sent += size;
    }
    exchange.relayEnd(EmptyHttpHeaders.INSTANCE, outcome, response.status().code());
  }
}
