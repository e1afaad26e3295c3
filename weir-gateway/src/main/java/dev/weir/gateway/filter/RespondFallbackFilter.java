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
record RespondFallbackFilter(Action respond) implements Filter {
  static RespondFallbackFilter of(FixedResponse fixed) {
    ResponseTemplate template = ResponseTemplate.fixed(fixed);
    Headers headers = Headers.create();
    template
        .headerTemplates()
        .forEach(header -> headers.add(header.name(), header.value().literalText()));
    if (template.type() != null) {
      headers.add("Content-Type", template.type());
    }
    byte[] body = template.body().literalText().getBytes(ISO_8859_1);
    return new RespondFallbackFilter(
        Action.respond(new Response(template.status(), headers, body)));
  }

  @Override
  public Action onFailure(FilterContext context, Failure failure) {
    return respond;
  }
}
