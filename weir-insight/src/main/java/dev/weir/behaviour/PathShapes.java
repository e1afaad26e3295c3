package dev.weir.behaviour;

import java.util.Set;

/** Tells the segments of a path that name one thing among many from those that name a route. */
public final class PathShapes {
  private static final int MOST_SEGMENTS = 6;
  private static final int LONGEST_WORD = 40;
  private static final int SHORTEST_HEX = 8;
  private static final int SHORTEST_TOKEN = 16;
  private static final Set<String> STATIC_FILES =
      Set.of(
          "avif", "css", "eot", "gif", "ico", "jpeg", "jpg", "js", "map", "mjs", "mp3", "mp4",
          "otf", "pdf", "png", "svg", "ttf", "webm", "webp", "woff", "woff2");

  private PathShapes() {}

  /** Whether a segment looks like a number, a UUID, a hash, a token or an e-mail address. */
  public static boolean isId(String segment) {
    return isId(segment, 0, segment.length());
  }

  private static boolean isId(String path, int start, int end) {
    int digits = 0;
    int hexLetters = 0;
    int letters = 0;
    for (int i = start; i < end; i++) {
      char c = Character.toLowerCase(path.charAt(i));
      if (c == '@' && i > start) {
        return true;
      }
      digits += c >= '0' && c <= '9' ? 1 : 0;
      hexLetters += c >= 'a' && c <= 'f' ? 1 : 0;
      letters += Character.isLetter(c) ? 1 : 0;
    }
    int length = end - start;
    return length > LONGEST_WORD
        || (digits > 0 && letters == 0)
        || (digits > 0 && letters == hexLetters && length >= SHORTEST_HEX)
        || (digits > 1 && length >= SHORTEST_TOKEN)
        || digits > 2;
  }

  /** Whether a path ends in the name of a script, style, image, font or other such file. */
  public static boolean isStaticFile(String path) {
    int dot = path.lastIndexOf('.');
    return dot > 0 && path.length() - dot <= 6 && STATIC_FILES.contains(path.substring(dot + 1));
  }

  /**
   * What a request does, as {@code GET /users/{id}/posts/{name}}: short, printable ASCII, and with
   * no segment that looks like an id or a token.
   */
  static String action(String method, String path) {
    StringBuilder action = new StringBuilder(method.length() + path.length() + 8);
    append(action, method, 0, Math.min(method.length(), LONGEST_WORD));
    if (isStaticFile(path)) {
      return action.append(" of static files").toString();
    }
    action.append(' ');
    int start = 1;
    for (int segments = 0; start <= path.length(); segments++) {
      if (segments == MOST_SEGMENTS) {
        return action.append("/**").toString();
      }
      int slash = path.indexOf('/', start);
      int end = slash < 0 ? path.length() : slash;
      action.append('/');
      if (isId(path, start, end)) {
        action.append("{id}");
      } else if (isSlug(path, start, end)) {
        action.append("{name}");
      } else {
        append(action, path, start, end);
      }
      start = end + 1;
    }
    return action.toString();
  }

  private static boolean isSlug(String path, int start, int end) {
    int hyphens = 0;
    for (int i = start; i < end; i++) {
      hyphens += path.charAt(i) == '-' ? 1 : 0;
    }
    return hyphens > 1;
  }

  private static void append(StringBuilder action, String text, int start, int end) {
    for (int i = start; i < end; i++) {
      char c = text.charAt(i);
      action.append(c > ' ' && c < 0x7f ? c : '?');
    }
  }
}
