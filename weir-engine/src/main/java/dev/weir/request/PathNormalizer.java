package dev.weir.request;

import static dev.weir.request.RequestTarget.INNER_SLASH;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps from a path as sent to its canonical form. Each is linear in the path. */
final class PathNormalizer {
  /** A dot, a slash and a backslash in overlong UTF-8, which lax decoders accept. */
  private static final List<String> OVERLONG = List.of("\300\256", "\300\257", "\301\234");

  /** The only control bytes that a path may hold, and only escaped. */
  private static final String BLANKS = "\t\n\r";

  private PathNormalizer() {}

  /**
   * Removes dot segments as RFC 3986 does, escaped ones too, and changes nothing else.
   *
   * @return null if the path is malformed, or if backends would differ on where it leads
   */
  static @Nullable String resolveDots(String path) {
    String decoded = Latin1Text.unescape(path);
    if (!escapesAreSound(path) || OVERLONG.stream().anyMatch(decoded::contains)) {
      return null;
    }
    List<String> kept = new ArrayList<>();
    boolean endsInDots = false;
    boolean innerSlash = false;
    for (String segment : segments(path)) {
      String text = Latin1Text.unescape(segment);
      innerSlash |= text.indexOf('/') >= 0;
      endsInDots = isDots(text, 0, text.length());
      if (!endsInDots) {
        if (hidesDots(text) || changesWhenTrimmed(text)) {
          return null;
        }
        kept.add(segment);
      } else if (text.length() == 2
          && !kept.isEmpty()
          && !isOneSegment(kept.remove(kept.size() - 1))) {
        return null;
      }
    }
    // With both kinds of doubtful separator there would be four readings to weigh, not two.
    if (innerSlash && decoded.indexOf('\\') >= 0) {
      return null;
    }
    if (endsInDots) {
      kept.add("");
    }
    return "/" + String.join("/", kept);
  }

  /** Drops parameters and empty segments and decodes the rest, keeping each segment whole. */
  static String decode(String path) {
    List<String> names = new ArrayList<>();
    for (String segment : segments(path)) {
      int parameters = segment.indexOf(';');
      String name = parameters < 0 ? segment : segment.substring(0, parameters);
      names.add(Latin1Text.unescape(name).replace('/', INNER_SLASH));
    }
    return Latin1Text.fromBytes(join(names));
  }

  /** Ends a segment of a decoded path at each escaped slash and each backslash. */
  static String split(String decoded) {
    return join(segments(decoded.replace(INNER_SLASH, '/').replace('\\', '/')));
  }

  /**
   * Drops tabs and line breaks from a name's ends. Some backends trim them, and in many a regex's
   * {@code $} matches before a last line break, so {@code /login%0A} may well be {@code /login}.
   */
  static String trim(String name) {
    int start = leadingBlanks(name);
    int end = name.length();
    while (end > start && BLANKS.indexOf(name.charAt(end - 1)) >= 0) {
      end--;
    }
    return name.substring(start, end);
  }

  static int leadingBlanks(String name) {
    int count = 0;
    while (count < name.length() && BLANKS.indexOf(name.charAt(count)) >= 0) {
      count++;
    }
    return count;
  }

  /** Whether a backend that trims would find no segment, or a dot segment, in place of a name. */
  private static boolean changesWhenTrimmed(String text) {
    int start = 0;
    for (int i = 0; i <= text.length(); i++) {
      if (i == text.length() || "/\\;".indexOf(text.charAt(i)) >= 0) {
        String name = trim(text.substring(start, i));
        if (name.length() < i - start && (name.isEmpty() || isDots(name, 0, name.length()))) {
          return true;
        }
        start = i + 1;
      }
    }
    return false;
  }

  private static boolean escapesAreSound(String path) {
    for (int at = path.indexOf('%'); at >= 0; at = path.indexOf('%', at + 1)) {
      int escaped = Latin1Text.escapeAt(path, at, path.length());
      if ((escaped < ' ' && BLANKS.indexOf(escaped) < 0) || escaped == 0x7f) {
        return false;
      }
    }
    return true;
  }

  /** Whether some backend would find a dot segment in this one: {@code ..;}, {@code a\..}. */
  private static boolean hidesDots(String text) {
    int start = 0;
    for (int i = 0; i <= text.length(); i++) {
      char c = i < text.length() ? text.charAt(i) : '/';
      if ((c == '/' || c == '\\' || c == ';') && isDots(text, start, i)) {
        return true;
      }
      if (c == '/' || c == '\\') {
        start = i + 1;
      }
    }
    return false;
  }

  /** Whether every backend counts this as exactly one segment, for {@code ..} to remove. */
  private static boolean isOneSegment(String segment) {
    String text = Latin1Text.unescape(segment);
    return !text.isEmpty()
        && !segment.startsWith(";")
        && text.indexOf('/') < 0
        && text.indexOf('\\') < 0;
  }

  private static boolean isDots(String text, int start, int end) {
    return (end - start == 1 || end - start == 2)
        && text.regionMatches(start, "..", 0, end - start);
  }

  private static List<String> segments(String path) {
    return List.of(path.substring(1).split("/", -1));
  }

  private static String join(List<String> segments) {
    StringBuilder path = new StringBuilder();
    for (String segment : segments) {
      if (!segment.isEmpty()) {
        path.append('/').append(trim(segment));
      }
    }
    return path.isEmpty() ? "/" : path.toString();
  }
}
