package dev.weir.request;

import java.util.ArrayList;
import java.util.List;

/** Finds a part of a {@link RequestTarget}'s canonical path in the path as it was sent. */
public final class RawPathSegmentLocator {
  /**
   * A segment of the canonical path.
   *
   * @param at where its name starts in the canonical path
   * @param start where its name starts as sent
   * @param end where its name ends as sent, before any {@code ;parameters}
   */
  private record RawSegment(int at, String name, int start, int end) {}

  private final String sent;
  private final List<RawSegment> segments = new ArrayList<>();

  /**
   * {@code unsplit} is whether positions are those of the {@link RequestTarget#unsplit} reading.
   */
  public RawPathSegmentLocator(RequestTarget target, boolean unsplit) {
    sent = target.forwarded().substring(0, end(target));
    int at = 1;
    int start = 1;
    while (start < sent.length()) {
      int end = start;
      while (end < sent.length() && !endsName(end) && (unsplit || doubtfulSlash(end) == 0)) {
        end++;
      }
      if (end > start) {
        String name =
            PathNormalizer.trim(
                Latin1Text.fromBytes(Latin1Text.unescape(sent.substring(start, end))));
        segments.add(new RawSegment(at, name, start, end));
        at += name.length() + 1;
      }
      if (end < sent.length() && !endsName(end)) {
        start = end + doubtfulSlash(end);
      } else {
        int slash = sent.indexOf('/', end);
        start = slash < 0 ? sent.length() : slash + 1;
      }
    }
  }

  /** Where the path ends in {@link RequestTarget#forwarded}. */
  public static int end(RequestTarget target) {
    int query = target.forwarded().indexOf('?');
    return query < 0 ? target.forwarded().length() : query;
  }

  public static boolean endsInSlash(RequestTarget target) {
    return target.forwarded().charAt(end(target) - 1) == '/';
  }

  /**
   * The text that was sent for the canonical path from {@code from} up to {@code to}, less any
   * slash at either edge.
   *
   * @param withTail whether a part that reaches the path's end takes what follows its last name:
   *     {@code ;parameters} and a trailing slash
   */
  public String cut(int from, int to, boolean withTail) {
    int start = -1;
    int end = -1;
    for (RawSegment segment : segments) {
      int last = segment.at + segment.name.length();
      if (from < last && to > segment.at) {
        start = start < 0 ? position(segment, from - segment.at) : start;
        end = position(segment, to - segment.at);
      }
    }
    if (start < 0) {
      return "";
    }
    boolean isLast = end == segments.get(segments.size() - 1).end;
    return sent.substring(start, withTail && isLast ? sent.length() : end);
  }

  /** Where the name's char at this offset starts, as sent. */
  private int position(RawSegment segment, int offset) {
    if (offset >= segment.name.length()) {
      return segment.end;
    }
    int at = segment.start;
    int bytes = Latin1Text.toBytes(segment.name.substring(0, Math.max(0, offset))).length();
    if (bytes > 0) {
      bytes +=
          PathNormalizer.leadingBlanks(
              Latin1Text.unescape(sent.substring(segment.start, segment.end)));
    }
    for (; bytes > 0 && at < segment.end; bytes--) {
      at += sent.charAt(at) == '%' ? 3 : 1;
    }
    return at;
  }

  private boolean endsName(int at) {
    return sent.charAt(at) == '/' || sent.charAt(at) == ';';
  }

  /** The length of a backslash, or of an escaped slash or backslash, that starts here; or 0. */
  private int doubtfulSlash(int at) {
    int escaped = Latin1Text.escapeAt(sent, at, sent.length());
    return escaped == '/' || escaped == '\\' ? 3 : sent.charAt(at) == '\\' ? 1 : 0;
  }
}
