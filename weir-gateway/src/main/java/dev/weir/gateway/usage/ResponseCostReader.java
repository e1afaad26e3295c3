package dev.weir.gateway.usage;

import dev.weir.gateway.coding.BoundedInflater;
import dev.weir.gateway.coding.ContentEncoding;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.plugin.BodyObserver;
import dev.weir.plugin.Headers;
import dev.weir.policy.ResponseCostSource;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads one response's usage, keeping none of its body. */
public final class ResponseCostReader implements BodyObserver {
  static final long MAX_INFLATED_BYTES = 64 << 20;

  private final ResponseCostSources sources;
  private final ObjLongConsumer<ResponseCostSource> used;
  private final @Nullable JsonDocumentSplitter body;
  private final @Nullable BoundedInflater inflation;

  ResponseCostReader(
      ResponseCostSources sources,
      HeaderList responseHeaders,
      ObjLongConsumer<ResponseCostSource> used) {
    this.sources = sources;
    this.used = used;
    ContentEncoding coding =
        sources.inBody.isEmpty() ? ContentEncoding.UNREADABLE : ContentEncoding.of(responseHeaders);
    body = coding == ContentEncoding.UNREADABLE ? null : new JsonDocumentSplitter(sources.pointers);
    inflation =
        body == null || coding == ContentEncoding.IDENTITY
            ? null
            : new BoundedInflater(coding, MAX_INFLATED_BYTES, body::add);
    readHeaders(new FilterHeaders(responseHeaders));
  }

  @Override
  public void onData(ByteBuffer part) {
    ByteBuf data = Unpooled.wrappedBuffer(part);
    if (inflation != null) {
      inflation.add(data);
    } else if (body != null) {
      body.add(data);
    }
  }

  @Override
  public void onEnd(Headers trailers) {
    readHeaders(trailers);
    report(inflation == null || !(inflation.isTooLarge() || inflation.isCorrupt()));
  }

  @Override
  public void onAbort() {
    report(false);
  }

  /** A running total is no reason for a refund, or a client could hang up to pay less. */
  private void report(boolean whole) {
    if (inflation != null) {
      inflation.close();
    }
    if (body != null) {
      for (int i = 0; i < sources.pointers.length; i++) {
        long amount = body.amount(i);
        if (amount >= (whole || body.saidDone() ? 0 : sources.reserves[i])) {
          used.accept(sources.inBody.get(i), amount);
        }
      }
      body.close();
    }
  }

  private void readHeaders(Headers headers) {
    for (ResponseCostSource usage : sources.headers) {
      List<String> lines = headers.getAll(usage.name());
      if (!lines.isEmpty()) {
        used.accept(usage, UsageAmountParser.parse(lines.get(lines.size() - 1)));
      }
    }
  }
}
