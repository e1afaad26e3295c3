package dev.weir.gateway.proxy;

import dev.weir.gateway.fallback.cache.Recording;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.gateway.usage.UsagePlan;
import dev.weir.gateway.usage.UsageReader;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/** Those who watch a server's answer go by: the cache, and the limits that settle by its usage. */
record Onlookers(@Nullable Recording recording, @Nullable UsageReader usage) {
  /** Null if there are none. */
  static @Nullable Onlookers of(
      Exchange exchange, ResponseHead response, @Nullable Recording recording) {
    UsagePlan plan = exchange.route.usage;
    if (plan == null) {
      return recording == null ? null : new Onlookers(recording, null);
    }
    return new Onlookers(recording, plan.read(response.headers(), exchange.ticket::used));
  }

  /** Shows them a part of the body, without consuming it. */
  void add(ByteBuf data) {
    if (recording != null) {
      recording.add(data);
    }
    if (usage != null) {
      usage.add(data);
    }
  }

  void end(HttpHeaders trailers) {
    if (recording != null && trailers.isEmpty()) {
      recording.complete();
    } else if (recording != null) {
      recording.abandon();
    }
    if (usage != null) {
      usage.end(trailers);
    }
  }

  void cut() {
    if (recording != null) {
      recording.abandon();
    }
    if (usage != null) {
      usage.cut();
    }
  }
}
