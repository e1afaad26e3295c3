package dev.weir.log;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code METHOD target HTTP/1.1} in a log. The oldest logs have no version. */
record RequestLine(String method, String target) {
  private static final Pattern PROTOCOL = Pattern.compile("HTTP/\\d(\\.\\d)?");
  private static final String USUAL_PROTOCOL = "HTTP/1.1";

  /** Null if the range holds no request. */
  static @Nullable RequestLine parse(String text, int start, int end) {
    int space = start;
    while (space < end && isMethodChar(text.charAt(space))) {
      space++;
    }
    if (space == start || space + 1 >= end || text.charAt(space) != ' ') {
      return null;
    }
    int lastSpace = text.lastIndexOf(' ', end - 1);
    boolean versioned = lastSpace > space && isProtocol(text, lastSpace + 1, end);
    if (text.charAt(start) == '-'
        || (!versioned && (lastSpace > space || text.charAt(space + 1) != '/'))) {
      return null;
    }
    return new RequestLine(
        text.startsWith("GET ", start) ? "GET" : text.substring(start, space),
        text.substring(space + 1, versioned ? lastSpace : end));
  }

  /** Whether a method that was logged by itself could have been sent. */
  static boolean isMethod(String method) {
    for (int i = 0; i < method.length(); i++) {
      if (method.charAt(i) <= ' ' || method.charAt(i) > '~') {
        return false;
      }
    }
    return !method.isEmpty();
  }

  private static boolean isProtocol(String text, int start, int end) {
    return (end - start == USUAL_PROTOCOL.length()
            && (text.startsWith(USUAL_PROTOCOL, start) || text.startsWith("HTTP/2.0", start)))
        || (end - start == 6 && text.startsWith("HTTP/2", start))
        || PROTOCOL.matcher(text).region(start, end).matches();
  }

  private static boolean isMethodChar(char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '-' || c == '_';
  }
}
