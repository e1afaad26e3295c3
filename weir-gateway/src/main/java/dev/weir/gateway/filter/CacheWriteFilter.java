package dev.weir.gateway.filter;

import dev.weir.gateway.cache.CacheClientIdentity;
import dev.weir.gateway.cache.CacheResponseRecorder;
import dev.weir.gateway.cache.ResponseCache;
import dev.weir.gateway.cache.RouteFallbackCache;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.OutgoingResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import org.jspecify.annotations.Nullable;

/**
 * Stores a route's good responses, and drops the entries that a write makes stale. A write on any
 * route may do that, so every route of a policy with a cache has this filter.
 *
 * @param own null for a route that stores nothing
 */
record CacheWriteFilter(ResponseCache all, @Nullable RouteFallbackCache own) implements Filter {
  @Override
  public void onResponse(FilterContext context, OutgoingResponse response) {
    BuiltInFilterContext gateway = BuiltInFilterContext.of(context);
    BuiltInFilterContext.UpstreamResult upstream = gateway.upstreamResult();
    if (upstream == null || upstream.failed()) {
      return;
    }
    RequestHead request = gateway.head();
    ResponseHead head =
        new ResponseHead(
            HttpResponseStatus.valueOf(response.status()),
            FilterHeaders.listOf(response.headers()),
            response.contentLength());
    if (!request.isSafe()) {
      all.onWrite(request, head);
    } else if (own != null
        && response.origin() == OutgoingResponse.Origin.UPSTREAM
        // Nothing in a request shows whose login its connection carries.
        && !upstream.onLoginConnection()) {
      CacheClientIdentity client =
          own.identify(gateway.ticket().context(), gateway.headBeforePlugins());
      CacheResponseRecorder recorder =
          own.record(
              request,
              client,
              head,
              !upstream.retargeted(),
              upstream.sentAt(),
              gateway.loop().now());
      if (recorder != null) {
        response.observeBody(recorder);
      }
    }
  }
}
