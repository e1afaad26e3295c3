package dev.weir.gateway.proxy;

import dev.weir.gateway.http.RequestHead;

/**
 * Reads a request's body before it asks for a slot. A slow client then holds none, and one that
 * leaves while it waits is noticed, since its hang-up is not behind unread bytes.
 */
final class BodyPrefetch extends BodyCollector {
  BodyPrefetch(Exchange exchange) {
    super(exchange);
  }

  /** A body of unknown length may be a stream, which does not end until it is answered. */
  static boolean suits(RequestHead request, RouteConfig route) {
    return request.hasBody()
        && request.contentLength() > 0
        && request.contentLength() <= route.maxBufferBytes;
  }

  void start() {
    collect();
  }

  /** If it cannot be kept, the rest is passed on as it comes. */
  @Override
  void onOverflow() {
    onWhole();
  }

  @Override
  void onWhole() {
    exchange.ticket.bodyArrived();
    exchange.run();
  }
}
