package dev.weir.behaviour;

import java.util.Set;

/** Tells the segments of a path that name one thing among many from those that name a route. */
public final class PathSegmentClassifier {
  static final int LONGEST_WORD = 40;

  private static final int SHORTEST_HEX = 8;
  private static final int SHORTEST_TOKEN = 16;
  private static final Set<String> STATIC_FILES =
      Set.of(
          "avif", "css", "eot", "gif", "ico", "jpeg", "jpg", "js", "map", "mjs", "mp3", "mp4",
          "otf", "pdf", "png", "svg", "ttf", "webm", "webp", "woff", "woff2");

  private PathSegmentClassifier() {}

  /** Whether a segment looks like a number, a UUID, a hash, a token or an e-mail address. */
  public static boolean isId(String segment) {
    return isId(segment, 0, segment.length());
  }

  static boolean isId(String path, int start, int end) {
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
}
