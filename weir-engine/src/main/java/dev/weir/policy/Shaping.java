package dev.weir.policy;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a request is changed on its way to the upstream. At most one of {@code rewrite} and {@code
 * stripPrefix} is set.
 *
 * @param rewrite the template of the new path
 * @param stripPrefix literal segments, such as {@code /api/v1}
 * @param setHeaders each name once and as written; an empty value removes the header, and {@code
 *     Host} may be set
 */
public record Shaping(
    @Nullable String rewrite,
    @Nullable String stripPrefix,
    Map<String, String> setHeaders,
    boolean preserveHost) {

  public static final Shaping NONE = new Shaping(null, null, Map.of(), true);
}
