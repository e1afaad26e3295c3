package dev.weir.gateway.proxy;

import dev.weir.gateway.fallback.cache.Stored;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.stream.ResponseHead;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import org.jspecify.annotations.Nullable;

/** Sends a stored answer in parts, so that a slow caller holds no copy of the whole. */
final class Playback implements Counterpart {
  private static final int PART_BYTES = 32 * 1024;

  private final Exchange exchange;
  private final Stored stored;
  private int sent;

  private Playback(Exchange exchange, Stored stored) {
    this.exchange = exchange;
    this.stored = stored;
  }

  static void answer(Exchange exchange, @Nullable Stored stored) {
    if (stored == null || exchange.isSettled()) {
      exchange.fallBack();
      return;
    }
    Playback playback = new Playback(exchange, stored);
    exchange.degrade(FallbackKind.CACHE);
    exchange.relay(
        new ResponseHead(stored.status(), stored.headers(), stored.body().length), playback);
    playback.onCallerWritable();
  }

  @Override
  public void onCallerWritable() {
    byte[] body = stored.body();
    while (sent < body.length) {
      if (!exchange.caller.isWritable()) {
        exchange.caller.flush();
        return;
      }
      int size = Math.min(PART_BYTES, body.length - sent);
      exchange.caller.sendData(Unpooled.wrappedBuffer(body, sent, size));
      sent += size;
    }
    exchange.relayEnd(EmptyHttpHeaders.INSTANCE, stored.status().code());
  }
}
