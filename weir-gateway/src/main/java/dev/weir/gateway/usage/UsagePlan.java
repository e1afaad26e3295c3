package dev.weir.gateway.usage;

import dev.weir.engine.RoutePlan;
import dev.weir.gateway.coding.Coding;
import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.FilteredHead;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.policy.Limit;
import dev.weir.policy.Usage;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;

/** Where a route's answers say what their calls cost. */
public final class UsagePlan {
  final List<Usage> headers;
  final List<Usage> inBody;

  /** For each of {@link #inBody}: its pointer, and the most that any limit reserves for it. */
  final JsonPointer[] pointers;

  final long[] reserves;

  UsagePlan(List<Usage> usages, List<Limit> limits) {
    headers = usages.stream().filter(usage -> usage.kind() == Usage.Kind.HEADER).toList();
    inBody = usages.stream().filter(usage -> usage.kind() == Usage.Kind.JSON).toList();
    pointers =
        inBody.stream().map(usage -> JsonPointer.compile(usage.name())).toArray(JsonPointer[]::new);
    reserves = inBody.stream().mapToLong(usage -> mostReserved(usage, limits)).toArray();
  }

  /** Null for a route whose limits settle nothing. */
  public static @Nullable UsagePlan of(RoutePlan route) {
    return route.usages().isEmpty() ? null : new UsagePlan(route.usages(), route.route().limits());
  }

  private static long mostReserved(Usage usage, List<Limit> limits) {
    return limits.stream()
        .filter(limit -> usage.equals(limit.settle()))
        .mapToLong(Limit::cost)
        .max()
        .orElse(0);
  }

  /**
   * Keeps a caller from hiding its usage behind a coding that Weir cannot read, and gives the
   * writer for the request's other fields.
   */
  public HeadWriter askReadably(Fields request, HeadWriter head) {
    if (inBody.isEmpty()) {
      return head;
    }
    head.add(HttpHeaderNames.ACCEPT_ENCODING, Coding.readableOffers(request));
    return new FilteredHead(head, name -> Names.same(name, HttpHeaderNames.ACCEPT_ENCODING));
  }

  /** Starts on an answer with these fields. The last amount told counts, and -1 is unknown. */
  public UsageReader read(Fields answer, ObjLongConsumer<Usage> used) {
    return new UsageReader(this, answer, used);
  }
}
