package dev.weir.gateway.filter;

import dev.weir.gateway.coding.ContentEncoding;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.usage.ResponseCostSources;
import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.Headers;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.UpstreamRequest;

/** Reads what a call really cost from its response, for the limits that {@code settle}. */
record UsageFilter(ResponseCostSources sources) implements Filter {
  /** A client must not hide its usage behind an encoding that Weir cannot read. */
  @Override
  public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
    if (sources.readsBody()) {
      Headers headers = request.headers();
      headers.set(
          "Accept-Encoding",
          ContentEncoding.readableOffers(FilterHeaders.listOf(headers)).toString());
    }
    return Action.CONTINUE;
  }

  @Override
  public void onResponse(FilterContext context, OutgoingResponse response) {
    BuiltInFilterContext gateway = BuiltInFilterContext.of(context);
    if (gateway.upstreamResult() != null) {
      response.observeBody(
          sources.read(FilterHeaders.listOf(response.headers()), gateway.ticket()::used));
    }
  }
}
