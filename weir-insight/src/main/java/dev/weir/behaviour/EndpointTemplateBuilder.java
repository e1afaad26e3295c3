package dev.weir.behaviour;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/**
 * Names what a request does, as {@code GET /users/{id}/posts/{name}}: short, printable ASCII, and
 * with no segment that looks like an id or a token. A name that was given lately is given again, so
 * that profiles share it. For one thread.
 */
final class EndpointTemplateBuilder {
  private static final int MOST_SEGMENTS = 6;
  private static final int REMEMBERED = 4096;

  /** Room for the method and each segment, since a longer one is cut or is an id. */
  private final byte[] name =
      new byte[(MOST_SEGMENTS + 2) * (PathSegmentClassifier.LONGEST_WORD + 1)];

  private final String[] recent = new String[REMEMBERED];
  private int length;
  private int hash;

  EndpointTemplateBuilder() {
    Arrays.fill(recent, "");
  }

  String of(String method, String path) {
    length = 0;
    hash = 0;
    append(method, 0, Math.min(method.length(), PathSegmentClassifier.LONGEST_WORD));
    append(' ');
    if (PathSegmentClassifier.isStaticFile(path)) {
      append("of static files");
    } else {
      appendShape(path);
    }
    int place = (hash ^ hash >>> 16) & (REMEMBERED - 1);
    if (!isName(recent[place])) {
      recent[place] = new String(name, 0, length, US_ASCII);
    }
    return recent[place];
  }

  private void appendShape(String path) {
    int start = 1;
    for (int segments = 0; start <= path.length(); segments++) {
      if (segments == MOST_SEGMENTS) {
        append("/**");
        return;
      }
      int slash = path.indexOf('/', start);
      int end = slash < 0 ? path.length() : slash;
      append('/');
      if (PathSegmentClassifier.isId(path, start, end)) {
        append("{id}");
      } else if (isSlug(path, start, end)) {
        append("{name}");
      } else {
        append(path, start, end);
      }
      start = end + 1;
    }
  }

  private static boolean isSlug(String path, int start, int end) {
    int hyphens = 0;
    for (int i = start; i < end; i++) {
      hyphens += path.charAt(i) == '-' ? 1 : 0;
    }
    return hyphens > 1;
  }

  /** For a client's text, which may hold anything. */
  private void append(String text, int start, int end) {
    for (int i = start; i < end; i++) {
      char c = text.charAt(i);
      append(c > ' ' && c < 0x7f ? c : '?');
    }
  }

  private void append(String own) {
    for (int i = 0; i < own.length(); i++) {
      append(own.charAt(i));
    }
  }

  private void append(char c) {
    name[length++] = (byte) c;
    hash = 31 * hash + c;
  }

  private boolean isName(String known) {
    boolean same = known.length() == length;
    for (int i = 0; same && i < length; i++) {
      same = known.charAt(i) == name[i];
    }
    return same;
  }
}
