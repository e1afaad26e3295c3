package dev.weir.gateway.filter;

import dev.weir.plugin.Action;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.UpstreamRef;

/** The {@code to} fallback. */
record UpstreamFallbackFilter(UpstreamRef upstream, RequestTransformFilter.RequestChanges changes)
    implements Filter {
  @Override
  public Action onFailure(FilterContext context, Failure failure) {
    context.setState(changes);
    return Action.forwardTo(upstream);
  }
}
