package dev.weir.route;

import dev.weir.request.Target;
import dev.weir.request.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A policy's {@code path}: literal segments, {@code {name}}, {@code *} and {@code **}. */
public final class PathPattern {
  /** The most segments in a pattern, which lets a match keep its whole state in one long. */
  static final int MAX_SEGMENTS = 62;

  private static final Pattern PARAMETER = Pattern.compile("\\{[A-Za-z_][A-Za-z0-9_-]*}");

  /** From the most specific to the least. */
  enum Kind {
    LITERAL,
    ONE,
    ANY
  }

  /** The text is a literal's canonical spelling, a parameter's name, or empty for a wildcard. */
  record Segment(Kind kind, String text) {}

  private final String written;
  private final List<Segment> segments;

  private PathPattern(String written, List<Segment> segments) {
    this.written = written;
    this.segments = List.copyOf(segments);
  }

  /**
   * Reads a pattern. Literals are spelled as requests are, so {@code /a%20b/} is {@code /a b}.
   *
   * @throws IllegalArgumentException with the cause, if it is not a pattern
   */
  public static PathPattern parse(String pattern) {
    if (!pattern.startsWith("/")) {
      throw new IllegalArgumentException(
          pattern.contains("://")
              ? "a path has no scheme or host; name the host under 'host'"
              : "a path starts with '/': write '/" + (pattern.equals("*") ? "**" : pattern) + "'");
    }
    List<Segment> segments = new ArrayList<>();
    for (String text : pattern.split("/", -1)) {
      if (text.equals("**") || text.equals("*")) {
        segments.add(new Segment(text.equals("*") ? Kind.ONE : Kind.ANY, ""));
      } else if (PARAMETER.matcher(text).matches()) {
        Segment parameter = new Segment(Kind.ONE, text.substring(1, text.length() - 1));
        if (segments.contains(parameter)) {
          throw new IllegalArgumentException("the parameter " + text + " appears twice");
        }
        segments.add(parameter);
      } else {
        addLiterals(text, segments);
      }
    }
    if (segments.size() > MAX_SEGMENTS) {
      throw new IllegalArgumentException("a path has at most " + MAX_SEGMENTS + " segments");
    }
    return new PathPattern(pattern, segments);
  }

  private static void addLiterals(String text, List<Segment> segments) {
    refuse(text.contains("?"), "a path has no query; match it under 'query'");
    refuse(text.contains("#"), "a path has no fragment; write a '#' in a name as %23");
    refuse(text.contains(";"), "routing ignores ;parameters; write a ';' in a name as %3B");
    refuse(
        text.contains("*"),
        "* and ** stand for whole segments, not part of '" + text + "'; use 'regex' for that");
    refuse(
        text.contains("{") || text.contains("}"),
        "'"
            + text
            + "' is not a parameter, which is a whole segment such as {id}; "
            + "use 'regex' for more");
    if (text.startsWith(":") && text.length() > 1) {
      throw new IllegalArgumentException(
          "write the parameter '" + text + "' as {" + text.substring(1) + "}, or a ':' as %3A");
    }
    Target target = Target.parse("/" + Text.toBytes(text).replace(" ", "%20"));
    if (target == null || (target.path().equals("/") && !text.isEmpty())) {
      throw new IllegalArgumentException(
          "no request's path holds '"
              + text
              + "': it has a dot segment, a control character "
              + "or a '%' that should be %25");
    }
    for (String name : target.path(true).split("/", -1)) {
      if (!name.isEmpty()) {
        segments.add(new Segment(Kind.LITERAL, name));
      }
    }
  }

  private static void refuse(boolean wrong, String cause) {
    if (wrong) {
      throw new IllegalArgumentException(cause);
    }
  }

  /** The names of the {@code {name}} segments, from left to right. */
  public List<String> parameters() {
    return segments.stream()
        .filter(segment -> segment.kind == Kind.ONE && !segment.text.isEmpty())
        .map(Segment::text)
        .toList();
  }

  /** The pattern as written. */
  @Override
  public String toString() {
    return written;
  }
}
