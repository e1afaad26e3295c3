package dev.weir.policy;

import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A response that the policy spells out, with at most one of the two bodies.
 *
 * @param json the body as compact JSON text
 */
public record FixedResponse(
    int status, Map<String, String> headers, @Nullable String json, @Nullable String text) {
  /** The texts in it that may hold a request's placeholders. */
  Stream<String> templates() {
    return headers.values().stream();
  }
}
