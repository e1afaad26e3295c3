package dev.weir.gateway.cache;

import dev.weir.gateway.http.RequestHead;
import dev.weir.request.HostNormalizer;
import dev.weir.request.RequestTarget;

/**
 * What a purge can know of an entry. A query may hold a credential, so only its hash is here.
 *
 * @param host as {@link HostNormalizer} spells it
 * @param path as routing spells it
 */
record CachePurgeTags(String route, String host, String path, int queryHash) {
  static CachePurgeTags of(String route, RequestHead request) {
    return of(route, HostNormalizer.normalize(request.host()), request.target());
  }

  static CachePurgeTags of(String route, String host, String target) {
    RequestTarget parsed = RequestTarget.parse(target);
    int mark = target.indexOf('?');
    return new CachePurgeTags(
        route,
        host,
        parsed == null ? "" : parsed.path(),
        mark < 0 ? 0 : target.substring(mark).hashCode());
  }

  int bytes() {
    return host.length() + path.length();
  }
}
