package dev.weir.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.policy.RequestAttribute;
import dev.weir.request.Latin1Text;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a line says beyond the common formats. Its values stand in for the headers, cookies and
 * query that were sent, so the engine reads them as it reads any request.
 *
 * @param durationMicros to the end of the answer, or -1 if the line does not say
 * @param outcome as in {@code weir_requests_total}
 * @param resolved whether the entry's address is the client's own, as found behind any proxies
 * @param hasQuery whether the logged target had its query
 * @param kept values as they were sent, by {@link RequestAttribute#fieldName}
 * @param keys the same as hashes, for what {@code kept} lacks
 * @param seed tells which hashes can be compared
 * @param headers all of them, if the log has that
 */
public record ExtraLogFields(
    long durationMicros,
    @Nullable String outcome,
    @Nullable String route,
    boolean resolved,
    boolean hasQuery,
    Map<String, List<String>> kept,
    Map<String, List<String>> keys,
    @Nullable String seed,
    @Nullable LoggedHeaders headers) {

  /** Where an entry has the client that the gateway named. No real header has such a name. */
  public static final RequestAttribute CLIENT =
      new RequestAttribute(RequestAttribute.AttributeKind.HEADER, ":client");

  public static final RequestAttribute PLAN =
      new RequestAttribute(RequestAttribute.AttributeKind.HEADER, ":plan");

  /** The seed of a log that has its values as they were sent. */
  static final String UNHASHED = "";

  private static final String HEADER = "header:";
  private static final int FIXED_BYTES = 56;
  private static final int HEADERS_BYTES = 72;
  private static final int ENTRY_BYTES = 150;

  boolean has(RequiredLogDetail detail) {
    String header = detail.header();
    if (headers != null && header != null) {
      return !headers.hides(header);
    }
    String name = detail.source().fieldName();
    return (hasQuery && detail.isInQuery())
        || kept.containsKey(name)
        || ("cookie".equals(header) && kept.containsKey(HEADER + header))
        || (!detail.asSent() && keys.containsKey(name));
  }

  /** Whether the request had it, and the line has it redacted. */
  boolean hides(RequiredLogDetail detail) {
    String header = detail.header();
    return headers != null && header != null && headers.hides(header);
  }

  /** As {@link #has}, but false if the line merely lacks a header that its log would redact. */
  boolean vouchesFor(RequiredLogDetail detail) {
    String header = detail.header();
    return has(detail) && (headers == null || header == null || headers.vouchesFor(header));
  }

  /** A header's lines, as a request holds them, or null if nothing is recorded of it. */
  @Nullable List<String> header(String name) {
    if (headers != null) {
      return headers.lines(name);
    }
    if (kept.isEmpty() && keys.isEmpty()) {
      return null;
    }
    List<String> values = kept.getOrDefault(HEADER + name, keys.get(HEADER + name));
    if (name.equals("cookie")) {
      // One limit may count by the whole header, and another by one cookie.
      String cookies = String.join("; ", pairs("cookie:"));
      return values == null || values.isEmpty()
          ? List.of(cookies)
          : values.stream().map(whole -> whole + "; " + cookies).toList();
    }
    return values == null ? null : values.stream().map(Latin1Text::toBytes).toList();
  }

  /** The logged path, with a query made of what is recorded. */
  String target(String path) {
    List<String> query =
        hasQuery || (kept.isEmpty() && keys.isEmpty()) ? List.of() : pairs("query:");
    return query.isEmpty() ? path : path + "?" + String.join("&", query);
  }

  private List<String> pairs(String prefix) {
    List<String> pairs = new ArrayList<>();
    kept.forEach((name, values) -> addPairs(pairs, prefix, name, values));
    keys.forEach(
        (name, values) ->
            addPairs(pairs, prefix, name, kept.containsKey(name) ? List.of() : values));
    return pairs;
  }

  private static void addPairs(
      List<String> pairs, String prefix, String name, List<String> values) {
    if (name.startsWith(prefix)) {
      String own = name.substring(prefix.length());
      // A cookie's name is never decoded.
      String written = prefix.equals("query:") ? URLEncoder.encode(own, UTF_8) : own;
      values.forEach(value -> pairs.add(written + "=" + URLEncoder.encode(value, UTF_8)));
    }
  }

  /** About how much of the heap this holds. */
  int bytes() {
    return FIXED_BYTES
        + bytes(kept)
        + bytes(keys)
        + (headers == null ? 0 : HEADERS_BYTES + headers.length());
  }

  private static int bytes(Map<String, List<String>> fields) {
    if (fields.isEmpty()) {
      return 0;
    }
    int bytes = 0;
    for (List<String> values : fields.values()) {
      bytes += ENTRY_BYTES;
      for (String value : values) {
        bytes += ENTRY_BYTES / 3 + value.length();
      }
    }
    return bytes;
  }
}
