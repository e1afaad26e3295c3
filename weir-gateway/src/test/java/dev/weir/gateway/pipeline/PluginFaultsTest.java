package dev.weir.gateway.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Wire;
import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.UpstreamRequest;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A faulty filter is named in the log, and costs only its own requests. */
class PluginFaultsTest extends PluginFixture {
  private static final String ONE_AT_A_TIME = "limits: { l: { in_flight: 1 } }";

  private final Log log = closing(new Log());

  @BeforeEach
  void backendIsHealthy() {
    backend.answering(200, "ok");
  }

  @ParameterizedTest
  @ValueSource(strings = {"request", "upstream", "response", "body"})
  void oneThatThrowsGivesA500AndReleasesWhatTheRequestHeld(String phase) throws IOException {
    startWith(
        new Filter() {
          private Action throwIn(String now, FilterContext context) {
            if (now.equals(phase) && context.request().query("bad") != null) {
              throw new NoClassDefFoundError("a/Library");
            }
            return Action.CONTINUE;
          }

          @Override
          public Action onRequest(FilterContext context) {
            return throwIn("request", context);
          }

          @Override
          public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
            return throwIn("upstream", context);
          }

          @Override
          public void onResponse(FilterContext context, OutgoingResponse response) {
            throwIn("response", context);
            response.transformWholeBody(
                body -> {
                  throwIn("body", context);
                  return body;
                });
          }
        },
        ONE_AT_A_TIME);
    Wire client = connect();

    assertThat(client.ask("GET /api?bad").status()).isEqualTo(500);
    assertThat(client.ask("GET /api").body()).isEqualTo("ok");
    assertThat(log.lines("The filter 'scripted' on route 'api'")).hasSize(1);
  }

  @Test
  void oneThatThrowsMidBodyBreaksTheResponseOff() throws IOException {
    startWith(
        onResponse(
            response ->
                response.transformBody(
                    (data, out) -> {
                      throw new IOException("bad body");
                    })));

    assertThatThrownBy(() -> ask("GET /api")).isInstanceOf(UncheckedIOException.class);
    assertThat(ask("GET /other").status()).isEqualTo(200);
    assertThat(log.lines("The filter 'scripted'")).hasSize(1);
  }

  @Test
  void oneThatNeverResumesGivesA504() throws IOException {
    startWith(
        onRequest(context -> Action.await(new CompletableFuture<>(), never -> Action.CONTINUE)));
    Wire client = connect().send(Wire.request("GET /api"));

    assertThat(ask("GET /other").status()).isEqualTo(200);
    passTimeUntil(Duration.ofSeconds(5), client::hasInput);

    assertThat(client.read().status()).isEqualTo(504);
    assertThat(log.lines("The filter 'scripted' did not resume")).hasSize(1);
  }

  @Test
  void oneThatResumesAfterItsClientLeftDoesNothing() throws IOException {
    CompletableFuture<String> late = new CompletableFuture<>();
    startWith(onRequest(context -> Action.await(late, value -> Action.CONTINUE)));
    Wire client = connect().send(Wire.request("GET /api"));
    Await.until("the filter waits", () -> late.getNumberOfDependents() > 0);
    client.close();
    awaitMetric(1, "weir_requests_total", "outcome=cancelled");

    late.complete("now");

    assertThat(ask("GET /other").status()).isEqualTo(200);
    assertThat(backend.requests()).hasSize(1);
  }

  @Test
  void oneThatBlocksItsLoopIsInterrupted() throws IOException {
    startWith(
        onRequest(
            context -> {
              new CountDownLatch(1).await();
              return Action.CONTINUE;
            }));

    assertThat(ask("GET /api").status()).isEqualTo(500);
    assertThat(ask("GET /other").status()).isEqualTo(200);
    assertThat(log.lines("The filter 'scripted' has blocked an event loop")).hasSize(1);
  }

  @Test
  void oneThatHasBlockedRunsOnItsOwnThreads() throws Exception {
    Semaphore gate = new Semaphore(1);
    startWith(
        onRequest(
            context -> {
              gate.acquire();
              clock.advance(Duration.ofMillis(300));
              return Action.respond(200, Thread.currentThread().getName());
            }));
    ask("GET /api");

    Wire blocked = connect().send(Wire.request("GET /api"));
    Await.until("the filter blocks", gate::hasQueuedThreads);
    assertThat(ask("GET /other").status()).isEqualTo(200);
    gate.release();

    assertThat(blocked.read().body()).contains("weir-filter-scripted");
    assertThat(log.lines("The filter 'scripted' blocked an event loop for 300 ms")).hasSize(1);
  }

  @Test
  void oneThatCannotStartLeavesTheOldPolicyServing() throws IOException {
    startWith(onRequest(context -> Action.CONTINUE));
    ScriptedFilters.NEXT.set(
        settings -> {
          throw new IllegalStateException("no database");
        });

    assertThatThrownBy(() -> gateway.apply(policy(routes("{ key: k }", ""))))
        .hasMessageContaining("the filter 'scripted' cannot start");
    assertThat(ask("GET /api").status()).isEqualTo(200);
  }
}
