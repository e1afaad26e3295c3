package dev.weir.route;

import static java.util.stream.Collectors.joining;

import dev.weir.policy.MatchConditions;
import dev.weir.policy.RequestTransform;
import dev.weir.request.Latin1Text;
import dev.weir.request.RawPathSegmentLocator;
import dev.weir.request.RequestTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@code rewrite} or a {@code strip_prefix}, compiled.
 *
 * <p>Whatever is taken from a request is cut from its target as sent, so it keeps its letter case
 * and its escapes. Nothing is decoded, so nothing can turn into a separator or a query.
 */
public final class PathRewrite {
  /** The name of what a pattern's last {@code **} matched. */
  static final String REST = "**";

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\*\\*|[A-Za-z_][\\w-]*)}");

  /** Literal text and parameters' names in turn, starting and ending with text. */
  private final List<String> parts;

  /** The prefix followed by {@code **}, as written and in lower case; null for a template. */
  private final @Nullable PathPattern prefix;

  private final @Nullable PathPattern foldedPrefix;

  /** The reverse of a prefix, which is the same for every request. */
  private final @Nullable ReversePathRewrite restoring;

  private PathRewrite(List<String> parts, @Nullable PathPattern prefix) {
    this.parts = List.copyOf(parts);
    this.prefix = prefix;
    this.foldedPrefix = prefix == null ? null : prefix.folded();
    this.restoring = prefix == null ? null : restoring(prefix);
  }

  private static ReversePathRewrite restoring(PathPattern prefix) {
    // The last segment is the **, whose text is empty.
    String start =
        prefix.segments().stream()
            .map(PathPattern.PatternSegment::text)
            .collect(joining("/", "/", ""));
    return new ReversePathRewrite(
        List.of("/", REST, ""), List.of(ReversePathRewrite.escaped(start), REST, ""), false);
  }

  /** Null if the path is left as it is. */
  public static @Nullable PathRewrite of(RequestTransform transform) {
    if (transform.stripPrefix() != null) {
      return new PathRewrite(List.of(), PathPattern.parse(transform.stripPrefix() + "/**"));
    }
    return transform.rewrite() == null ? null : of(transform.rewrite());
  }

  /**
   * Reads a template.
   *
   * @throws IllegalArgumentException with the cause, if it is not one
   */
  public static PathRewrite of(String template) {
    String sample = PLACEHOLDER.matcher(template).replaceAll("x");
    refuse(template.contains("://"), "a rewrite is only a path; name the server under 'to'");
    refuse(!template.startsWith("/"), "a rewrite starts with '/'");
    refuse(sample.contains("?"), "a rewrite has no query; the client's is kept");
    refuse(sample.contains("*"), "write {**} for what the path's ** matched");
    refuse(
        sample.matches(".*([{}]|[$\\\\][0-9]|/:[A-Za-z]).*"),
        "a parameter is written {name}, after a {name} in 'path' or a (?<name>...) in 'regex'");
    RequestTarget target = RequestTarget.parse(escaped(sample));
    refuse(
        target == null || !target.forwarded().equals(escaped(sample)),
        "a rewrite cannot hold a dot segment, a '#', a control character or a '%' that should be %25");
    List<String> parts = new ArrayList<>();
    int from = 0;
    for (var found = PLACEHOLDER.matcher(template); found.find(); from = found.end()) {
      String text = template.substring(from, found.start());
      refuse(text.matches("(?s).*%.?"), "a parameter cannot finish an escape; write '%' as %25");
      parts.add(escaped(text));
      parts.add(found.group(1));
    }
    parts.add(escaped(template.substring(from)));
    return new PathRewrite(parts, null);
  }

  /** Why this template cannot serve a route with these conditions; null if it can. */
  public @Nullable String faultOn(MatchConditions route) {
    for (CompiledPathCondition path : CompiledPathCondition.of(route)) {
      List<String> known = path.names();
      for (int i = 1; i < parts.size(); i += 2) {
        if (!known.contains(parts.get(i))) {
          return "{%s} is not in %s, which has %s"
              .formatted(
                  parts.get(i),
                  path.regex() != null
                      ? "the route's regex"
                      : route.paths().size() > 1 ? "one of the route's paths" : "the route's path",
                  known.isEmpty() ? "no parameters" : "{" + String.join("}, {", known) + "}");
        }
      }
    }
    return null;
  }

  /**
   * The target for the upstream.
   *
   * @param match how the target met its route; null if it no longer does
   * @return null if the target lacks a parameter, or if one would make a dot segment
   */
  public @Nullable String apply(
      RequestTarget target, @Nullable RouteCandidate match, boolean caseSensitive) {
    PathPattern start = caseSensitive ? prefix : foldedPrefix;
    if (start != null) {
      return strip(start, target, match == null ? target : match.reading(target), caseSensitive);
    }
    StringBuilder path = new StringBuilder(parts.get(0));
    for (int i = 1; i < parts.size(); i += 2) {
      String value = match == null ? null : match.sent(target, parts.get(i));
      if (value == null) {
        return null;
      }
      join(path, value);
      boolean isLast = i == parts.size() - 2 && parts.get(i + 1).isEmpty();
      // Whether the path ends in a slash is the client's choice only where a value ends it.
      if (isLast
          ? value.isEmpty() && !RawPathSegmentLocator.endsInSlash(target)
          : value.endsWith("/")) {
        dropSlash(path, 1);
      }
      join(path, parts.get(i + 1));
    }
    String made = path.toString();
    RequestTarget checked = RequestTarget.parse(made);
    return checked == null || !checked.forwarded().equals(made) ? null : made + query(target);
  }

  /** Whether all that it does may be to take a prefix off. */
  public boolean mayRemovePrefix() {
    return prefix != null || isOnlyAParameter(parts);
  }

  static boolean isOnlyAParameter(List<String> parts) {
    return parts.size() == 3 && parts.get(0).equals("/") && parts.get(2).isEmpty();
  }

  /** The way back from what {@link #apply} gave; null if that changed nothing, or there is none. */
  public @Nullable ReversePathRewrite reverse(
      RequestTarget target, @Nullable RouteCandidate match, boolean caseSensitive) {
    PathPattern start = caseSensitive ? prefix : foldedPrefix;
    if (start == null) {
      return match == null ? null : ReversePathRewrite.of(parts, target, match);
    }
    boolean stripped =
        start.matches(target.path(caseSensitive))
            || (match != null && start.matches(match.reading(target).path(caseSensitive)));
    return stripped ? restoring : null;
  }

  /** Appends without doubling a slash. */
  static void join(StringBuilder path, String text) {
    if (text.startsWith("/")) {
      dropSlash(path, 0);
    }
    path.append(text);
  }

  private static void dropSlash(StringBuilder path, int shortest) {
    if (path.length() > shortest && path.charAt(path.length() - 1) == '/') {
      path.setLength(path.length() - 1);
    }
  }

  private static String strip(
      PathPattern start, RequestTarget target, RequestTarget reading, boolean caseSensitive) {
    String path = reading.path(caseSensitive);
    if (!start.matches(path)) {
      // Under the other reading, an escaped slash may end the prefix.
      return reading == target ? target.forwarded() : strip(start, target, target, caseSensitive);
    }
    PathPattern.ParameterSpan rest = start.span(path, REST);
    RawPathSegmentLocator sent = new RawPathSegmentLocator(target, reading != target);
    return "/" + (rest == null ? "" : sent.cut(rest.start(), rest.end(), true)) + query(target);
  }

  private static String query(RequestTarget target) {
    return target.forwarded().substring(RawPathSegmentLocator.end(target));
  }

  private static String escaped(String text) {
    StringBuilder escaped = new StringBuilder();
    for (char c : Latin1Text.toBytes(text).toCharArray()) {
      escaped.append(c == ' ' || c > 0x7f ? "%%%02X".formatted((int) c) : String.valueOf(c));
    }
    return escaped.toString();
  }

  private static void refuse(boolean wrong, String cause) {
    if (wrong) {
      throw new IllegalArgumentException(cause);
    }
  }
}
