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
 * @param mapRedirects whether the locations and cookies in responses are mapped back for the client
 */
public record RequestTransform(
    @Nullable String rewrite,
    @Nullable String stripPrefix,
    Map<String, String> setHeaders,
    boolean preserveHost,
    boolean mapRedirects) {

  public static final RequestTransform NONE =
      new RequestTransform(null, null, Map.of(), true, true);
}
