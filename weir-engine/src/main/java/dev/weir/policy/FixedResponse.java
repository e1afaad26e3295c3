package dev.weir.policy;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A response that the policy spells out, with at most one of the two bodies.
 *
 * @param json the body as compact JSON text
 */
public record FixedResponse(
    int status, Map<String, String> headers, @Nullable String json, @Nullable String text) {}
