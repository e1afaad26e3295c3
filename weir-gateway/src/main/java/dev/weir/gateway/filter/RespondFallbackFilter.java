package dev.weir.gateway.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.plugin.Action;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.Headers;
import dev.weir.plugin.Response;
import dev.weir.policy.FixedResponse;
import dev.weir.response.ResponseTemplate;

/** The {@code respond} fallback. */
final class RespondFallbackFilter implements Filter {
  private final ResponseTemplate template;
  private final byte[] body;

  RespondFallbackFilter(FixedResponse fixed) {
    template = ResponseTemplate.fixed(fixed);
    body = template.body().tail().getBytes(ISO_8859_1);
  }

  @Override
  public Action onFailure(FilterContext context, Failure failure) {
    Headers headers = Headers.create();
    for (ResponseTemplate.HeaderTemplate header : template.headerTemplates()) {
      String value =
          header.value().headerValue(BuiltInFilterContext.of(context).ticket().context());
      if (value != null) {
        headers.add(header.name(), value);
      }
    }
    if (template.type() != null) {
      headers.add("Content-Type", template.type());
    }
    return Action.respond(new Response(template.status(), headers, body));
  }
}
