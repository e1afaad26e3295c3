package dev.weir.policy;

import dev.weir.template.Placeholder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  /**
   * The names, as written, of the headers that hold {@code {client}}, {@code {plan}} or a claim.
   */
  public Set<String> identityHeaders() {
    return identityHeaders(setHeaders);
  }

  /** The same for any {@code set_headers}, such as a fallback's. */
  public static Set<String> identityHeaders(Map<String, String> setHeaders) {
    Set<String> names = new LinkedHashSet<>(setHeaders.keySet());
    names.removeIf(
        name ->
            Placeholder.in(List.of(setHeaders.get(name)))
                .noneMatch(each -> each.kind().isIdentity()));
    return names;
  }
}
