package dev.weir.gateway.proxy;

import io.netty.buffer.ByteBuf;

/** Collects the rest of a request's body in its {@link RequestBody}, and then stops reading. */
abstract class BodyCollector implements ResponseSource {
  final Exchange exchange;
  private boolean reading;

  BodyCollector(Exchange exchange) {
    this.exchange = exchange;
  }

  /** The whole body is there. */
  abstract void onWhole();

  /** No more of it can be kept. What was read is still there, and the rest is with the client. */
  abstract void onOverflow();

  /** Calls one of those two once, now or later, unless the exchange ends first. */
  final void collect() {
    if (exchange.body.hasOverflowed()) {
      onOverflow();
    } else if (exchange.body.hasEnded()) {
      onWhole();
    } else {
      reading = true;
      exchange.body.collect(true);
      exchange.await(this);
      exchange.client.setReading(true);
    }
  }

  @Override
  public final void onRequestData(ByteBuf data) {
    data.release();
    if (reading && exchange.body.hasOverflowed()) {
      stop();
      onOverflow();
    }
  }

  @Override
  public final void onRequestEnd() {
    if (reading) {
      stop();
      onWhole();
    }
  }

  @Override
  public final boolean isWaiting() {
    return reading;
  }

  private void stop() {
    reading = false;
    exchange.body.collect(false);
    exchange.client.setReading(false);
  }
}
