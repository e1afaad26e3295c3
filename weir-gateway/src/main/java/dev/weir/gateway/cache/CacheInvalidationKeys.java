package dev.weir.gateway.cache;

import dev.weir.gateway.http.RequestHead;
import dev.weir.request.AbsoluteUrl;
import dev.weir.request.HostNormalizer;
import dev.weir.request.RequestTarget;
import org.jspecify.annotations.Nullable;

/**
 * Names what a write changes. All spellings of a URL have one name, since dropping too much is
 * safe. Which entry serves a request is the stricter business of {@link CacheSharingScope}.
 */
final class CacheInvalidationKeys {
  private CacheInvalidationKeys() {}

  static CacheKey of(RequestHead request) {
    return of(request, request.target());
  }

  /** What a {@code Location} refers to; null if it is on another host. */
  static @Nullable CacheKey referredTo(RequestHead request, String reference) {
    int fragment = reference.indexOf('#');
    String url = fragment < 0 ? reference : reference.substring(0, fragment);
    AbsoluteUrl absolute = AbsoluteUrl.split(url.startsWith("//") ? "http:" + url : url);
    if (absolute != null) {
      boolean sameHost =
          HostNormalizer.normalize(absolute.host())
              .equals(HostNormalizer.normalize(request.host()));
      return sameHost ? of(request, absolute.target()) : null;
    }
    if (url.startsWith("/")) {
      return of(request, url);
    }
    String path = request.target().substring(0, queryStart(request.target()));
    return of(
        request, (url.startsWith("?") ? path : path.substring(0, path.lastIndexOf('/') + 1)) + url);
  }

  /** For a request whose target has been parsed already. */
  static CacheKey of(RequestHead request, RequestTarget parsed) {
    return of(request, request.target(), parsed);
  }

  private static CacheKey of(RequestHead request, String target) {
    return of(request, target, RequestTarget.parse(target));
  }

  private static CacheKey of(RequestHead request, String target, @Nullable RequestTarget parsed) {
    String canonical =
        parsed == null ? target : parsed.path() + '\n' + target.substring(queryStart(target));
    return CacheKey.of(HostNormalizer.normalize(request.host()) + '\n' + canonical);
  }

  private static int queryStart(String target) {
    int mark = target.indexOf('?');
    return mark < 0 ? target.length() : mark;
  }
}
