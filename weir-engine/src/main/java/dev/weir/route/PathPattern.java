package dev.weir.route;

import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A policy's {@code path}: literal segments, {@code {name}}, {@code *} and {@code **}. */
public final class PathPattern {
  /** The most segments in a pattern, which bounds the work for each segment of a path. */
  private static final int MAX_SEGMENTS = 64;

  private static final Pattern PARAMETER = Pattern.compile("\\{[A-Za-z_][A-Za-z0-9_-]*}");

  private static final PatternSegment ANY = new PatternSegment(SegmentKind.ANY, "");

  enum SegmentKind {
    LITERAL,
    ONE,
    ANY
  }

  /** The text is a literal's canonical spelling, a parameter's name, or empty for a wildcard. */
  record PatternSegment(SegmentKind kind, String text) {}

  /** A stretch of a canonical path. */
  record ParameterSpan(int start, int end) {}

  private final String written;
  private final List<PatternSegment> segments;

  private PathPattern(String written, List<PatternSegment> segments) {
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
    List<PatternSegment> segments = new ArrayList<>();
    for (String text : pattern.split("/", -1)) {
      if (text.equals("**") || text.equals("*")) {
        segments.add(new PatternSegment(text.equals("*") ? SegmentKind.ONE : SegmentKind.ANY, ""));
      } else if (PARAMETER.matcher(text).matches()) {
        PatternSegment parameter =
            new PatternSegment(SegmentKind.ONE, text.substring(1, text.length() - 1));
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

  private static void addLiterals(String text, List<PatternSegment> segments) {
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
    RequestTarget target = RequestTarget.parse("/" + Latin1Text.toBytes(text).replace(" ", "%20"));
    if (target == null || (target.path().equals("/") && !text.isEmpty())) {
      throw new IllegalArgumentException(
          "no request's path holds '"
              + text
              + "': it has a dot segment, a control character "
              + "or a '%' that should be %25");
    }
    for (String name : target.path(true).split("/", -1)) {
      if (!name.isEmpty()) {
        segments.add(new PatternSegment(SegmentKind.LITERAL, name));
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
        .filter(segment -> segment.kind == SegmentKind.ONE && !segment.text.isEmpty())
        .map(PatternSegment::text)
        .toList();
  }

  /** The literal segments before any other, as written; empty if there are none. */
  public String literalStart() {
    return written.replaceFirst("(?s)/[*{].*", "").replaceFirst("/+$", "");
  }

  /** Whether some path that this matches starts with these literal segments. */
  public boolean mayStartWith(PathPattern prefix, boolean caseSensitive) {
    List<PatternSegment> own = caseSensitive ? segments : folded().segments;
    List<PatternSegment> wanted = caseSensitive ? prefix.segments : prefix.folded().segments;
    for (int i = 0; i < wanted.size(); i++) {
      if (i == own.size()
          || (own.get(i).kind == SegmentKind.LITERAL && !own.get(i).equals(wanted.get(i)))) {
        return false;
      }
      if (own.get(i).kind == SegmentKind.ANY) {
        break;
      }
    }
    return true;
  }

  List<PatternSegment> segments() {
    return segments;
  }

  /** This pattern for paths in lower case. */
  PathPattern folded() {
    return new PathPattern(
        written,
        segments.stream()
            .map(
                s ->
                    s.kind == SegmentKind.LITERAL
                        ? new PatternSegment(SegmentKind.LITERAL, Latin1Text.fold(s.text))
                        : s)
            .toList());
  }

  boolean matches(String path) {
    return locate(path, -1) >= 0;
  }

  /** The segment of a canonical path that the parameter stands for; null if there is none. */
  @Nullable String parameter(String path, String name) {
    int slash = slashBefore(path, name);
    return slash < 0 ? null : path.substring(slash + 1, segmentEnd(path, slash));
  }

  /** Where a parameter or {@link PathRewrite#REST} is in a canonical path; null if it has none. */
  @Nullable ParameterSpan span(String path, String name) {
    if (!name.equals(PathRewrite.REST)) {
      int slash = slashBefore(path, name);
      return slash < 0 ? null : new ParameterSpan(slash + 1, segmentEnd(path, slash));
    }
    int any = segments.lastIndexOf(ANY);
    int before = any < 0 ? -1 : locate(path, any);
    if (before < 0) {
      return null;
    }
    int end = any == segments.size() - 1 ? path.length() : locate(path, any + 1);
    return new ParameterSpan(Math.min(before + 1, end), end);
  }

  boolean hasRest() {
    return segments.contains(ANY);
  }

  private int slashBefore(String path, String name) {
    int wanted = segments.indexOf(new PatternSegment(SegmentKind.ONE, name));
    return wanted < 0 ? -1 : locate(path, wanted);
  }

  /**
   * Matches a canonical path. Only the latest {@code **} is ever lengthened, since whatever an
   * earlier one could absorb, so can it; that keeps the work linear in the path.
   *
   * @return the position of the slash before the wanted segment (0 if none is wanted), or -1
   */
  private int locate(String path, int wanted) {
    int found = 0;
    int next = 0;
    int at = firstSlash(path);
    int afterAny = -1;
    int absorbedTo = 0;
    while (next < segments.size() || at < path.length()) {
      PatternSegment segment = next < segments.size() ? segments.get(next) : null;
      if (segment != null && segment.kind == SegmentKind.ANY) {
        found = next == wanted ? at : found;
        afterAny = ++next;
        absorbedTo = at;
        continue;
      }
      if (at == path.length()) {
        return -1;
      }
      int end = segmentEnd(path, at);
      if (segment != null && accepts(segment, path, at + 1, end)) {
        found = next++ == wanted ? at : found;
        at = end;
      } else if (afterAny < 0) {
        return -1;
      } else {
        absorbedTo = segmentEnd(path, absorbedTo);
        at = absorbedTo;
        next = afterAny;
      }
    }
    return found;
  }

  private static boolean accepts(PatternSegment segment, String path, int start, int end) {
    return segment.kind == SegmentKind.ONE
        || (end - start == segment.text.length() && path.startsWith(segment.text, start));
  }

  /**
   * Where a walk over a canonical path starts. The root has no segments, so it starts at its end.
   */
  static int firstSlash(String path) {
    return path.length() == 1 ? 1 : 0;
  }

  static int segmentEnd(String path, int slash) {
    int next = path.indexOf('/', slash + 1);
    return next < 0 ? path.length() : next;
  }

  /** The pattern as written. */
  @Override
  public String toString() {
    return written;
  }
}
