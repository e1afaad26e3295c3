package dev.weir.gateway.filter;

import static java.util.Objects.requireNonNullElse;

import dev.weir.gateway.http.RequestHead;
import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.UpstreamRequest;
import dev.weir.policy.Fallback;
import dev.weir.policy.RequestTransform;
import dev.weir.route.PathRewrite;
import dev.weir.template.Placeholder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Changes the path and headers that an upstream is sent, as the route or its fallback says. */
record RequestTransformFilter(RequestChanges routeChanges) implements Filter {
  /** A fallback leaves its own in the request's state, and they stand in for the route's. */
  record RequestChanges(
      @Nullable PathRewrite rewrite,
      boolean preserveHost,
      HeaderChanges headers,
      boolean hostVaries) {
    static RequestChanges of(RequestTransform route, Fallback.@Nullable To fallback) {
      Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      headers.putAll(route.setHeaders());
      headers.putAll(fallback == null ? Map.of() : fallback.setHeaders());
      return new RequestChanges(
          fallback != null && fallback.rewrite() != null
              ? PathRewrite.of(fallback.rewrite())
              : PathRewrite.of(route),
          route.preserveHost(),
          HeaderChanges.ofRequest(headers),
          Placeholder.in(List.of(headers.getOrDefault("Host", ""))).findAny().isPresent());
    }
  }

  @Override
  public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
    RequestChanges changes = requireNonNullElse(context.state(RequestChanges.class), routeChanges);
    if (changes.rewrite != null) {
      BuiltInFilterContext.of(context).rewritePath(changes.rewrite);
    }
    if (!changes.preserveHost) {
      request.headers().remove("Host");
    }
    changes.headers.applyTo(request.headers(), BuiltInFilterContext.of(context).ticket().context());
    String host = changes.hostVaries ? request.headers().get("Host") : null;
    if (host != null && !RequestHead.isHost(host)) {
      request.headers().remove("Host");
    }
    return Action.CONTINUE;
  }
}
