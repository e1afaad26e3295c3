package dev.weir.route;

import static java.util.Objects.requireNonNull;

import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PathRewrite} undone for one request: it gives the path by which the client reaches one
 * of the upstream's.
 *
 * <p>Both sides are lists of literal text and parameters' names in turn, starting and ending with
 * text. The client's side is spelled afresh from the canonical path, so that nothing that a client
 * sent, such as a doubled slash, gets into a response as it was sent.
 */
public final class ReversePathRewrite {
  private final List<String> upstream;
  private final List<String> client;

  /** Whether a parameter may be any text, as a regex's group may, and not just one segment. */
  private final boolean groups;

  ReversePathRewrite(List<String> upstream, List<String> client, boolean groups) {
    this.upstream = upstream;
    this.client = client;
    this.groups = groups;
  }

  /** Null if the template's parameters overlap in the path, or one of them is not in it. */
  static @Nullable ReversePathRewrite of(
      List<String> template, RequestTarget target, RouteCandidate match) {
    RequestTarget reading = match.reading(target);
    Map<String, PathPattern.ParameterSpan> spans = new HashMap<>();
    for (int i = 1; i < template.size(); i += 2) {
      PathPattern.ParameterSpan span = match.path.span(reading, template.get(i));
      if (span == null || span.start() < 0) {
        return null;
      }
      spans.put(template.get(i), span);
    }

    String path = reading.path(true);
    List<String> client = new ArrayList<>();
    int at = 0;
    for (String name :
        spans.keySet().stream()
            .sorted(Comparator.comparingInt(n -> requireNonNull(spans.get(n)).start()))
            .toList()) {
      PathPattern.ParameterSpan span = requireNonNull(spans.get(name));
      int start = Math.min(span.start(), path.length());
      if (start < at) {
        return null;
      }
      boolean startsSegment = start == path.length() || path.charAt(start) == '/';
      String text = escaped(path.substring(at, start));
      client.add(startsSegment && !text.endsWith("/") ? text + "/" : text);
      client.add(name);
      at = Math.min(span.end(), path.length());
    }
    client.add(escaped(path.substring(at)));
    return new ReversePathRewrite(template, client, match.path.regex() != null);
  }

  /** What the rewrite takes off the start of the path, if that is all that it does. */
  public @Nullable String prefix() {
    String start = start();
    return PathRewrite.isOnlyAParameter(upstream) && client.get(2).isEmpty() && !start.equals("/")
        ? start
        : null;
  }

  /** The client's path up to its first parameter, in whole segments. */
  public String start() {
    String text = client.get(0);
    return client.size() == 1 ? text : text.substring(0, Math.max(1, text.lastIndexOf('/')));
  }

  /** The client's path for this one of the upstream's; null if the rewrite never gives it. */
  public @Nullable String apply(String path) {
    Map<String, String> values = values(path);
    if (values != null) {
      return filled(values);
    }
    // A folder without its slash, where the template has that slash before an empty rest.
    values = upstream.size() > 1 ? values(path + "/") : null;
    if (values == null || !"".equals(values.get(upstream.get(upstream.size() - 2)))) {
      return null;
    }
    String folder = filled(values);
    return folder.length() > 1 && folder.endsWith("/")
        ? folder.substring(0, folder.length() - 1)
        : folder;
  }

  /**
   * Each value ends where the text after it first occurs, and the last where the path's end does.
   */
  private @Nullable Map<String, String> values(String path) {
    if (!path.startsWith(upstream.get(0))) {
      return null;
    }
    Map<String, String> values = new HashMap<>();
    int at = upstream.get(0).length();
    for (int i = 1; i < upstream.size(); i += 2) {
      String name = upstream.get(i);
      String text = upstream.get(i + 1);
      int end = i == upstream.size() - 2 ? path.length() - text.length() : path.indexOf(text, at);
      if (end < at || !path.startsWith(text, end)) {
        return null;
      }
      String value = path.substring(at, end);
      boolean fits =
          groups || name.equals(PathRewrite.REST) || !(value.isEmpty() || value.contains("/"));
      if (!fits || !value.equals(values.computeIfAbsent(name, unused -> value))) {
        return null;
      }
      at = end + text.length();
    }
    return at == path.length() ? values : null;
  }

  private String filled(Map<String, String> values) {
    StringBuilder path = new StringBuilder();
    for (int i = 0; i < client.size(); i++) {
      PathRewrite.join(
          path, i % 2 == 0 ? client.get(i) : requireNonNull(values.get(client.get(i))));
    }
    return path.toString();
  }

  /** Spells a part of a canonical path so that it is plain text in a URL, a list or a cookie. */
  static String escaped(String canonical) {
    StringBuilder text = new StringBuilder();
    for (char c : Latin1Text.toBytes(canonical).toCharArray()) {
      if (c < 0x7f && (Character.isLetterOrDigit(c) || "/-._~@:+=$!".indexOf(c) >= 0)) {
        text.append(c);
      } else {
        text.append("%%%02X".formatted((int) (c == RequestTarget.INNER_SLASH ? '/' : c)));
      }
    }
    return text.toString();
  }
}
