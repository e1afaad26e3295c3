package dev.weir.gateway.usage;

import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.http.HeaderList;
import dev.weir.policy.Limit;
import dev.weir.policy.ResponseCostSource;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;

/** Where a route's responses say what their calls cost. */
public final class ResponseCostSources {
  final List<ResponseCostSource> headers;
  final List<ResponseCostSource> inBody;

  /** For each of {@link #inBody}: its pointer, and the most that any limit reserves for it. */
  final JsonPointer[] pointers;

  final long[] reserves;

  ResponseCostSources(List<ResponseCostSource> usages, List<Limit> limits) {
    headers =
        usages.stream()
            .filter(usage -> usage.kind() == ResponseCostSource.UsageLocation.HEADER)
            .toList();
    inBody =
        usages.stream()
            .filter(usage -> usage.kind() == ResponseCostSource.UsageLocation.JSON)
            .toList();
    pointers =
        inBody.stream().map(usage -> JsonPointer.compile(usage.name())).toArray(JsonPointer[]::new);
    reserves = inBody.stream().mapToLong(usage -> mostReserved(usage, limits)).toArray();
  }

  /** Null for a route whose limits settle nothing. */
  public static @Nullable ResponseCostSources of(CompiledRoute route) {
    return route.usages().isEmpty()
        ? null
        : new ResponseCostSources(route.usages(), route.route().limits());
  }

  private static long mostReserved(ResponseCostSource usage, List<Limit> limits) {
    return limits.stream()
        .filter(limit -> usage.equals(limit.settle()))
        .mapToLong(Limit::cost)
        .max()
        .orElse(0);
  }

  public boolean readsBody() {
    return !inBody.isEmpty();
  }

  /** Starts on a response with these headers. The last amount told counts, and -1 is unknown. */
  public ResponseCostReader read(
      HeaderList responseHeaders, ObjLongConsumer<ResponseCostSource> used) {
    return new ResponseCostReader(this, responseHeaders, used);
  }
}
