package dev.weir.gateway.cache;

import dev.weir.request.AbsoluteUrl;
import dev.weir.request.HostNormalizer;
import dev.weir.request.RequestTarget;
import org.jspecify.annotations.Nullable;

/** Selects the entries that meet all of the given conditions. With none, it selects every entry. */
public final class CachePurge {
  private final @Nullable String route;
  private final @Nullable CachePurgeTags url;
  private final @Nullable CachePurgeTags prefix;

  /**
   * A URL or a prefix that starts with its path applies to every host.
   *
   * @throws IllegalArgumentException with a sentence for the user
   */
  public CachePurge(@Nullable String route, @Nullable String url, @Nullable String prefix) {
    if (prefix != null && prefix.contains("?")) {
      throw new IllegalArgumentException("A prefix covers every query, so leave the query out.");
    }
    this.route = route;
    this.url = url == null ? null : parse(url);
    this.prefix = prefix == null ? null : parse(prefix);
  }

  private static CachePurgeTags parse(String text) {
    AbsoluteUrl absolute = text.startsWith("/") ? null : AbsoluteUrl.split(text);
    String target = absolute == null ? text : absolute.target();
    if (!target.startsWith("/") || RequestTarget.parse(target) == null) {
      throw new IllegalArgumentException(
          "Give a URL or a path, such as https://shop.example/items or /items.");
    }
    return CachePurgeTags.of(
        "", absolute == null ? "" : HostNormalizer.normalize(absolute.host()), target);
  }

  boolean isEverything() {
    return route == null && url == null && prefix == null;
  }

  boolean selects(CachePurgeTags entry) {
    return (route == null || route.equals(entry.route()))
        && (url == null
            || (isOnHost(url, entry)
                && url.path().equals(entry.path())
                && url.queryHash() == entry.queryHash()))
        && (prefix == null || (isOnHost(prefix, entry) && isUnder(prefix.path(), entry.path())));
  }

  private static boolean isOnHost(CachePurgeTags wanted, CachePurgeTags entry) {
    return wanted.host().isEmpty() || wanted.host().equals(entry.host());
  }

  /** By whole segments, as a route's path matches. */
  private static boolean isUnder(String prefix, String path) {
    return path.startsWith(prefix)
        && (prefix.endsWith("/")
            || path.length() == prefix.length()
            || path.charAt(prefix.length()) == '/');
  }
}
