package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;

/**
 * A read, as a route's {@code cache} sees it.
 *
 * @param space keeps apart the entries of routes, and of the sides of a split
 * @param personal whether the upstream may know who it is from
 */
record CacheRequest(
    RequestHead head, CacheClientIdentity client, long space, CacheKey url, boolean personal) {
  CacheKey key(CacheSharingScope scope) {
    return scope.key(space, head, client);
  }

  boolean isGet() {
    return head.httpMethod().equals(HttpMethod.GET);
  }

  boolean isConditional() {
    return head.headers().contains(HttpHeaderNames.IF_NONE_MATCH)
        || head.headers().contains(HttpHeaderNames.IF_MODIFIED_SINCE);
  }

  /** A copy that asks for the whole response, and outlives the client's stream. */
  CacheRequest asPlainGet() {
    HeaderList headers =
        head.headers().copy().remove(HttpHeaderNames.RANGE).remove(HttpHeaderNames.IF_RANGE);
    headers.remove(HttpHeaderNames.IF_NONE_MATCH).remove(HttpHeaderNames.IF_MODIFIED_SINCE);
    RequestHead get = head.with(headers).with(HttpMethod.GET, head.contentLength(), false);
    return new CacheRequest(get, client, space, url, personal);
  }
}
