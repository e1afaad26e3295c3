package dev.weir.gateway.proxy;

import dev.weir.gateway.stream.RequestHead;
import io.netty.buffer.ByteBuf;

/**
 * Reads a request's body before it asks for a slot. A slow caller then holds none, and one that
 * leaves while it waits is noticed, since its hang-up is not behind unread bytes.
 */
final class Prefetch implements Counterpart {
  private final Exchange exchange;
  private boolean reading;

  Prefetch(Exchange exchange) {
    this.exchange = exchange;
  }

  /** A body of unknown length may be a stream, which does not end until it is answered. */
  static boolean suits(RequestHead request, RouteSite route) {
    return request.hasBody()
        && request.contentLength() > 0
        && request.contentLength() <= route.maxBufferBytes;
  }

  void start() {
    if (exchange.body.hasEnded() || exchange.body.hasOverflowed()) {
      proceed();
    } else {
      reading = true;
      exchange.body.collect(true);
      exchange.readInto(this);
    }
  }

  /** With no room left for bodies, the rest is passed on as it comes. */
  @Override
  public void onRequestData(ByteBuf data) {
    data.release();
    if (exchange.body.hasOverflowed()) {
      onRequestEnd();
    }
  }

  @Override
  public void onRequestEnd() {
    if (reading) {
      reading = false;
      exchange.body.collect(false);
      exchange.caller.setReading(false);
      proceed();
    }
  }

  private void proceed() {
    exchange.ticket.bodyArrived();
    exchange.run();
  }
}
