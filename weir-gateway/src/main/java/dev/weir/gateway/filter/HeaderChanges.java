package dev.weir.gateway.filter;

import dev.weir.plugin.Headers;
import dev.weir.request.Latin1Text;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Headers that a policy sets, in place of any others of their names. An empty value only removes.
 */
public final class HeaderChanges {
  /**
   * To drop another's cookie or {@code Vary} would change what a response means, so those add up.
   */
  private record Change(String name, String value, boolean replaces) {}

  private final Change[] changes;

  HeaderChanges(Map<String, String> headers) {
    changes =
        headers.entrySet().stream()
            .map(header -> change(header.getKey(), header.getValue()))
            .toArray(Change[]::new);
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
    return new HeaderChanges(all);
  }

  private static Change change(String name, String value) {
    boolean addsUp = name.equalsIgnoreCase("Set-Cookie") || name.equalsIgnoreCase("Vary");
    return new Change(name, Latin1Text.toBytes(value), value.isEmpty() || !addsUp);
  }

  public void applyTo(Headers headers) {
    for (Change change : changes) {
      if (change.replaces) {
        headers.remove(change.name);
      }
    }
    for (Change change : changes) {
      if (!change.value.isEmpty()) {
        headers.add(change.name, change.value);
      }
    }
  }
}
