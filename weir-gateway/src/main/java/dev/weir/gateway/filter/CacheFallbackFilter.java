package dev.weir.gateway.filter;

import dev.weir.gateway.cache.CachedResponse;
import dev.weir.gateway.cache.RouteFallbackCache;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.plugin.Action;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.Response;
import java.util.concurrent.CompletableFuture;

/** The {@code cache} fallback: serves what a {@link CacheWriteFilter} has stored. */
record CacheFallbackFilter(RouteFallbackCache cache) implements Filter {
  @Override
  public Action onFailure(FilterContext context, Failure failure) {
    BuiltInFilterContext gateway = BuiltInFilterContext.of(context);
    CompletableFuture<Action> found = new CompletableFuture<>();
    cache.find(
        gateway.head(),
        cache.identify(gateway.ticket().context(), gateway.headBeforePlugins()),
        gateway.loop(),
        cached -> found.complete(cached == null ? Action.CONTINUE : respond(cached)));
    return Action.await(found, action -> action);
  }

  private static Action respond(CachedResponse cached) {
    return Action.respond(
        new Response(cached.status().code(), new FilterHeaders(cached.headers()), cached.body()));
  }
}
