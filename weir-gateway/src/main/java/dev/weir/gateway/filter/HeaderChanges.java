package dev.weir.gateway.filter;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.plugin.Headers;
import dev.weir.template.Placeholder;
import dev.weir.template.PlaceholderValues;
import dev.weir.template.TextTemplate;
import io.netty.util.AsciiString;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Headers that a policy sets, in place of any others of their names. An empty value only removes,
 * and so does one whose placeholder has no value.
 */
public final class HeaderChanges {
  /**
   * To drop another's cookie or {@code Vary} would change what a response means, so those add up.
   */
  private record Change(String name, TextTemplate value, boolean replaces) {}

  private static final HeaderChanges NONE = new HeaderChanges(Map.of(), false);

  private final Change[] changes;
  private final boolean hasPlaceholders;

  private HeaderChanges(Map<String, String> headers, boolean ofResponse) {
    changes =
        headers.entrySet().stream()
            .map(header -> change(header.getKey(), header.getValue(), ofResponse))
            .toArray(Change[]::new);
    hasPlaceholders = Stream.of(changes).anyMatch(change -> !change.value.isLiteral());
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

  private static Change change(String name, String value, boolean ofResponse) {
    boolean addsUp =
        ofResponse && (name.equalsIgnoreCase("Set-Cookie") || name.equalsIgnoreCase("Vary"));
    return new Change(name, TextTemplate.ofRequest(value), value.isEmpty() || !addsUp);
  }

  public void applyTo(Headers headers, PlaceholderValues values) {
    for (Change change : changes) {
      if (change.replaces) {
        headers.remove(change.name);
      }
    }
    for (Change change : changes) {
      String value = change.value.headerValue(values);
      if (value != null && !value.isEmpty()) {
        headers.add(change.name, value);
      }
    }
  }

  /**
   * The request with one more line for each header that has a placeholder, which tells the value
   * that the upstream gets. A key made from it differs whenever that value does, whatever lines the
   * client has sent under the name. The request's id is left out, since no two requests share it.
   */
  public RequestHead markValues(RequestHead request, PlaceholderValues values) {
    if (!hasPlaceholders) {
      return request;
    }
    HeaderList marked = new HeaderList();
    for (int i = 0; i < request.headers().size(); i++) {
      marked.append(request.headers().name(i), request.headers().value(i));
    }
    PlaceholderValues lasting =
        each -> each.kind() == Placeholder.PlaceholderKind.REQUEST_ID ? "" : values.valueOf(each);
    for (Change change : changes) {
      if (!change.value.isLiteral()) {
        String value = change.value.headerValue(lasting);
        marked.append(AsciiString.of(change.name), value == null ? "unset" : "set " + value);
      }
    }
    return request.with(marked);
  }
}
