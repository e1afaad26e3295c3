package dev.weir.gateway.filter;

import dev.weir.plugin.Action;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.policy.HttpStatusSet;

/** A fallback with an {@code on}, which leaves other failures to the next. */
record StatusFallbackFilter(HttpStatusSet on, Filter fallback) implements Filter {
  @Override
  public Action onFailure(FilterContext context, Failure failure) throws Exception {
    return on.contains(failure.status()) ? fallback.onFailure(context, failure) : Action.CONTINUE;
  }
}
