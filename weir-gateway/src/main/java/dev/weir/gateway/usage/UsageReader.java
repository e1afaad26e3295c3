package dev.weir.gateway.usage;

import dev.weir.gateway.coding.BoundedInflater;
import dev.weir.gateway.coding.ContentEncoding;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.plugin.BodyObserver;
import dev.weir.plugin.Headers;
import dev.weir.policy.UsageSource;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads one answer's usage, keeping none of its body. */
public final class UsageReader implements BodyObserver {
  static final long MAX_INFLATED_BYTES = 64 << 20;

  private final UsageSources plan;
  private final ObjLongConsumer<UsageSource> used;
  private final @Nullable JsonDocumentSplitter body;
  private final @Nullable BoundedInflater inflation;

  UsageReader(UsageSources plan, HeaderList answer, ObjLongConsumer<UsageSource> used) {
    this.plan = plan;
    this.used = used;
    ContentEncoding coding =
        plan.inBody.isEmpty() ? ContentEncoding.UNREADABLE : ContentEncoding.of(answer);
    body = coding == ContentEncoding.UNREADABLE ? null : new JsonDocumentSplitter(plan.pointers);
    inflation =
        body == null || coding == ContentEncoding.IDENTITY
            ? null
            : new BoundedInflater(coding, MAX_INFLATED_BYTES, body::add);
    readFields(new FilterHeaders(answer));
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
    readFields(trailers);
    report(inflation == null || !(inflation.isTooLarge() || inflation.isCorrupt()));
  }

  @Override
  public void onAbort() {
    report(false);
  }

  /** A running total is no reason for a refund, or a caller could hang up to pay less. */
  private void report(boolean whole) {
    if (inflation != null) {
      inflation.close();
    }
    if (body != null) {
      for (int i = 0; i < plan.pointers.length; i++) {
        long amount = body.amount(i);
        if (amount >= (whole || body.saidDone() ? 0 : plan.reserves[i])) {
          used.accept(plan.inBody.get(i), amount);
        }
      }
      body.close();
    }
  }

  private void readFields(Headers fields) {
    for (UsageSource usage : plan.headers) {
      List<String> lines = fields.getAll(usage.name());
      if (!lines.isEmpty()) {
        used.accept(usage, UsageAmountParser.parse(lines.get(lines.size() - 1)));
      }
    }
  }
}
