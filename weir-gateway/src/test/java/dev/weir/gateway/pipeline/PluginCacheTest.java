package dev.weir.gateway.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Wire;
import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.UpstreamRequest;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The upstream is down by the time that the cache is asked, so its fallback is tested alike. */
class PluginCacheTest extends PluginFixture {
  private static final String FALLBACK = "fallback: [{ cache: { shared: true } }]";

  @ParameterizedTest
  @ValueSource(strings = {"cache: true", FALLBACK})
  void credentialThatPluginRemovesStillKeepsClientsApart(String cache) throws IOException {
    startWith(
        onRequest(
            context -> {
              context.request().headers().remove("X-Ticket");
              return Action.CONTINUE;
            }),
        cache);
    servesOnlyAnn("Cache-Control: max-age=60");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cache: true", FALLBACK})
  void publicResponseForAnotherTargetIsNotShared(String cache) throws IOException {
    startWith(
        new Filter() {
          @Override
          public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
            request.setTarget("/" + request.headers().get("X-Ticket"));
            return Action.CONTINUE;
          }
        },
        cache);
    servesOnlyAnn("Cache-Control: public, max-age=60");
  }

  private void servesOnlyAnn(String cacheControl) {
    backend.answering(request -> Wire.response(200, "ann's", cacheControl));
    ask("GET /api", "X-Ticket: ann");
    backend.answering(500, "down");
    assertThat(ask("GET /api", "X-Ticket: ann").body()).isEqualTo("ann's");
    assertThat(ask("GET /api", "X-Ticket: bob").body()).isEqualTo("down");
  }

  @Test
  void pluginSeesHitAsTheUpstreamsResponse() throws IOException {
    startWith(
        onResponse(
            response -> {
              if (response.origin() == OutgoingResponse.Origin.UPSTREAM) {
                response.transformWholeBody(body -> Arrays.copyOf(body, body.length - 1));
              }
            }),
        "cache: { default_ttl: 1min }");
    backend.answering(200, "abc");
    assertThat(List.of(ask("GET /api").body(), ask("GET /api").body())).containsOnly("ab");
    assertThat(backend.requests()).hasSize(1);
  }
}
