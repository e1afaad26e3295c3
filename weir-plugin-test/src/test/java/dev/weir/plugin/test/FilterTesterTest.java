package dev.weir.plugin.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.plugin.Action;
import dev.weir.plugin.BodyTransformer;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.Response;
import dev.weir.plugin.UpstreamRef;
import dev.weir.plugin.UpstreamRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class FilterTesterTest {
  private static final TestRequest POST = TestRequest.post("/a/../orders?id=%37", "héllo");

  @Test
  void aRequestMeetsEachPhaseInOrderAndSeesItsPathAsRoutesDo() throws Exception {
    List<String> seen = new ArrayList<>();
    Filter filter =
        new Filter() {
          @Override
          public Action onRequest(FilterContext context) {
            seen.add(context.request().path() + " " + context.request().query("id"));
            return Action.readBody(
                body ->
                    Action.await(
                        context.runBlocking(() -> body.length),
                        length -> {
                          context.setAttribute("length", length.toString());
                          return Action.CONTINUE;
                        }));
          }

          @Override
          public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
            request.setTarget("/v2");
            request.transformBody(() -> BodyTransformer.ofWhole(99, FilterTesterTest::upper));
            return Action.CONTINUE;
          }

          @Override
          public void onResponse(FilterContext context, OutgoingResponse response) {
            response.observeBody(data -> seen.add(data.remaining() + " bytes"));
            response.setStatus(201);
          }

          @Override
          public void onComplete(FilterContext context, int status) {
            seen.add("done " + status);
          }
        };

    TestResult result =
        FilterTester.of(filter).upstream(sent -> Response.text(200, sent.bodyText())).run(POST);

    assertThat(seen).containsExactly("/orders 7", "3 bytes", "3 bytes", "done 201");
    assertThat(result.attributes()).containsEntry("length", "6");
    assertThat(result.forwarded().orElseThrow().target()).isEqualTo("/v2");
    assertThat(result.response().bodyText()).isEqualTo("HÉLLO");
  }

  @Test
  void aFallbackIsForwardedToOnlyIfTheRequestCanBeSentAgain() throws Exception {
    FilterTester tester =
        FilterTester.of(
            new Filter() {
              @Override
              public Action onFailure(FilterContext context, Failure failure) {
                return Action.forwardTo(new UpstreamRef("spare", ""));
              }
            });

    tester.failing(new Failure(Failure.Cause.BREAKER_OPEN, 503, true));
    assertThat(tester.run(POST).response().status()).isEqualTo(200);
    tester.failing(new Failure(Failure.Cause.UPSTREAM_FAILED, 502, false));
    assertThat(tester.run(POST).response().status()).isEqualTo(502);
  }

  @Test
  void aFilterThatNeverResumesFailsTheTest() {
    Filter stuck =
        new Filter() {
          @Override
          public Action onRequest(FilterContext context) {
            return Action.await(new CompletableFuture<>(), never -> Action.CONTINUE);
          }

          @Override
          public Duration timeout() {
            return Duration.ofMillis(1);
          }
        };

    assertThatThrownBy(() -> FilterTester.of(stuck).run(POST)).isInstanceOf(TimeoutException.class);
  }

  @Test
  void aFilterThatNoServiceFileListsIsNamed() {
    assertThatThrownBy(() -> FilterTester.of("tenant", ""))
        .hasMessageContaining("no plugin has the filter 'tenant'");
  }

  private static byte[] upper(byte[] body) {
    return new String(body, UTF_8).toUpperCase(Locale.ROOT).getBytes(UTF_8);
  }
}
