package dev.weir.gateway.filter;

import dev.weir.plugin.Headers;
import dev.weir.template.PlaceholderValues;
import dev.weir.template.TextTemplate;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Headers that a policy sets, in place of any others of their names. An empty value only removes,
 * and so does one whose placeholder has no value.
 */
public final class HeaderChanges {
  /**
   * To drop another's cookie or {@code Vary} would change what a response means, so those add up.
   */
  private record HeaderEdit(String name, TextTemplate value, boolean replaces) {}

  private static final HeaderChanges NONE = new HeaderChanges(Map.of(), false);

  private final HeaderEdit[] changes;

  private HeaderChanges(Map<String, String> headers, boolean ofResponse) {
    changes =
        headers.entrySet().stream()
            .map(header -> change(header.getKey(), header.getValue(), ofResponse))
            .toArray(HeaderEdit[]::new);
  }

  /** A {@code set_headers}. */
  public static HeaderChanges ofRequest(Map<String, String> headers) {
    return headers.isEmpty() ? NONE : new HeaderChanges(headers, false);
  }

  /**
   * A {@code response_headers}. If it allows an origin, it exposes Weir's own headers to it too.
   */
  public static HeaderChanges ofResponse(Map<String, String> headers) {
    Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byName.putAll(headers);
    Map<String, String> all = new LinkedHashMap<>(headers);
    if (!byName.getOrDefault(CorsFilter.ALLOW_ORIGIN, "").isEmpty()
        && !byName.containsKey(CorsFilter.EXPOSE_HEADERS)) {
      all.put(CorsFilter.EXPOSE_HEADERS, CorsFilter.OWN_HEADERS);
    }
    return new HeaderChanges(all, true);
  }

  private static HeaderEdit change(String name, String value, boolean ofResponse) {
    boolean addsUp =
        ofResponse && (name.equalsIgnoreCase("Set-Cookie") || name.equalsIgnoreCase("Vary"));
    return new HeaderEdit(name, TextTemplate.ofRequest(value), value.isEmpty() || !addsUp);
  }

  public void applyTo(Headers headers, PlaceholderValues values) {
    for (HeaderEdit change : changes) {
      if (change.replaces) {
        headers.remove(change.name);
      }
    }
    for (HeaderEdit change : changes) {
      String value = change.value.headerValue(values);
      if (value != null && !value.isEmpty()) {
        headers.add(change.name, value);
      }
    }
  }
}
