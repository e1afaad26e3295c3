package dev.weir.policy;

import dev.weir.template.RedirectTemplate;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A response that the policy spells out, with at most one of the three bodies.
 *
 * @param json the body as compact JSON text
 * @param redirect its {@code Location}, if it is a route's {@code redirect}
 */
public record FixedResponse(
    int status,
    Map<String, String> headers,
    @Nullable String json,
    @Nullable String text,
    @Nullable BodyFile file,
    @Nullable RedirectTemplate redirect) {
  /**
   * A file, as it was when the policy loaded.
   *
   * @param bytes one in each char
   */
  public record BodyFile(String contentType, String bytes) {}

  /** A response that is written out in the policy. */
  public FixedResponse(
      int status, Map<String, String> headers, @Nullable String json, @Nullable String text) {
    this(status, headers, json, text, null, null);
  }

  public boolean hasBody() {
    return json != null || text != null || file != null;
  }

  /** The texts in it that may hold a request's placeholders. */
  Stream<String> templates() {
    return Stream.concat(
        headers.values().stream(), Stream.ofNullable(redirect).map(RedirectTemplate::text));
  }
}
