package dev.weir.request;

import org.jspecify.annotations.Nullable;

/**
 * A target in absolute form, {@code http://host/path?query}, split as {@link RequestView} wants it.
 * Nothing is decoded or checked, so the path meets the same rules as any other.
 */
public record AbsoluteUrl(String host, String target) {
  /** Null unless the text starts with {@code http://} or {@code https://}, in any case. */
  public static @Nullable AbsoluteUrl split(String url) {
    if (!url.regionMatches(true, 0, "http://", 0, 7)
        && !url.regionMatches(true, 0, "https://", 0, 8)) {
      return null;
    }
    int start = url.indexOf('/') + 2;
    int end = start;
    while (end < url.length() && "/?#".indexOf(url.charAt(end)) < 0) {
      end++;
    }
    String host = url.substring(Math.max(start, url.lastIndexOf('@', end - 1) + 1), end);
    return new AbsoluteUrl(host, (url.startsWith("/", end) ? "" : "/") + url.substring(end));
  }
}
