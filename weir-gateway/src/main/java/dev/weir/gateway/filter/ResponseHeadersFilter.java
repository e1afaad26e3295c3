package dev.weir.gateway.filter;

import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.OutgoingResponse;

/** A route's {@code response_headers}. */
record ResponseHeadersFilter(HeaderChanges changes) implements Filter {
  @Override
  public void onResponse(FilterContext context, OutgoingResponse response) {
    changes.applyTo(response.headers(), BuiltInFilterContext.of(context).ticket().context());
  }
}
