package dev.weir.gateway.usage;

import dev.weir.gateway.coding.Coding;
import dev.weir.gateway.coding.Inflation;
import dev.weir.gateway.stream.Fields;
import dev.weir.policy.Usage;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads one answer's usage, keeping none of its body. It ends in {@link #end} or {@link #cut}. */
public final class UsageReader {
  static final long MAX_INFLATED_BYTES = 64 << 20;

  private final UsagePlan plan;
  private final ObjLongConsumer<Usage> used;
  private final @Nullable Documents body;
  private final @Nullable Inflation inflation;

  UsageReader(UsagePlan plan, Fields answer, ObjLongConsumer<Usage> used) {
    this.plan = plan;
    this.used = used;
    Coding coding = plan.inBody.isEmpty() ? Coding.UNREADABLE : Coding.of(answer);
    body = coding == Coding.UNREADABLE ? null : new Documents(plan.pointers);
    inflation =
        body == null || coding == Coding.IDENTITY
            ? null
            : new Inflation(coding, MAX_INFLATED_BYTES, body::add);
    readFields(answer);
  }

  /** Looks at a part of the body, without consuming it. */
  public void add(ByteBuf data) {
    if (inflation != null) {
      inflation.add(data);
    } else if (body != null) {
      body.add(data);
    }
  }

  /** The answer is whole. */
  public void end(HttpHeaders trailers) {
    readFields(trailers);
    report(inflation == null || !(inflation.isTooLarge() || inflation.isCorrupt()));
  }

  /** The answer will not be read to its end. */
  public void cut() {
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

  private void readFields(HttpHeaders fields) {
    for (Usage usage : plan.headers) {
      List<String> lines = fields.getAll(usage.name());
      if (!lines.isEmpty()) {
        used.accept(usage, Amounts.parse(lines.get(lines.size() - 1)));
      }
    }
  }
}
