package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What callers and the upstream see of a breaker. */
class BreakerAnswerTest extends GatewayFixture {
  private static final String POLICY =
      """
      routes:
        api:
          to: BACKEND
          limits: { user: { per: 'header:X-User', rate: 1/h, missing: skip } }
          breaker: { open_when: [{ consecutive_failures: 3 }], open_for: 10s, close_after: 1 }
      """;

  private final CompletableFuture<Void> release = new CompletableFuture<>();

  @BeforeEach
  void startBeforeABackendThatDoesAsThePathSays() throws IOException {
    backend.answering(
        request -> {
          if (request.target().equals("/hang")) {
            release.join();
          }
          return response(request.target().equals("/bad") ? 500 : 200, "");
        });
    closing(() -> release.complete(null));
    start(POLICY);
  }

  private void openAndWaitOut() {
    assertThat(statuses(4, "GET /bad")).containsExactly(500, 500, 500, 503);
    clock.advance(Duration.ofSeconds(10));
  }

  private Wire hangingProbe() {
    Wire probe = connect().send(request("GET /hang"));
    Await.until("the probe arrives", () -> backend.requests().size() == 4);
    return probe;
  }

  private void assertCloses() {
    assertThat(ask("GET /good").status()).isEqualTo(200);
    assertThat(metric("weir_breaker_state", "route=api")).isZero();
  }

  @Test
  void anOpenBreakerSparesTheUpstreamAndChargesNothing() {
    statuses(3, "GET /bad");
    clock.advance(Duration.ofSeconds(4));
    Message refusal = ask("GET /good", "X-User: a");
    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.header("Retry-After")).isEqualTo("6");
    assertThat(backend.requests()).hasSize(3);
    assertThat(metric("weir_breaker_state", "route=api")).isEqualTo(2);
    assertThat(metric("weir_breaker_opened_total", "route=api")).isEqualTo(1);
    clock.advance(Duration.ofSeconds(6));
    assertThat(ask("GET /good", "X-User: a").status()).isEqualTo(200);
  }

  /** As in apisix 7387. */
  @Test
  void failuresThatAreNotInARowAndRefusalsLeaveItClosed() {
    List.of("good", "bad", "good", "bad", "bad").forEach(path -> ask("GET /" + path));
    assertThat(statuses(6, "GET /good", "X-User: a")).containsExactly(200, 429, 429, 429, 429, 429);
    assertCloses();
  }

  /** As in resilience4j 1432. */
  @Test
  void onlyTheProbeGetsThroughAsTheOpenTimeEnds() {
    openAndWaitOut();
    List<Wire> callers =
        IntStream.range(0, 100).mapToObj(i -> connect().send(request("GET /hang"))).toList();
    awaitMetric(100, "weir_requests_total", "outcome=open");
    release.complete(null);
    assertThat(callers).map(caller -> caller.read().status()).containsOnlyOnce(200);
    assertThat(backend.requests()).hasSize(4);
  }

  /** As in Sentinel 1638. */
  @Test
  void aProbeThatALimitRefusesIsNotLost() {
    ask("GET /good", "X-User: a");
    openAndWaitOut();
    assertThat(ask("GET /good", "X-User: a").status()).isEqualTo(429);
    assertCloses();
  }

  @Test
  void aProbeWhoseCallerHangsUpIsNotLost() {
    openAndWaitOut();
    hangingProbe().close();
    awaitMetric(1, "weir_requests_total", "outcome=cancelled");
    assertCloses();
  }

  /** As in resilience4j 903. */
  @Test
  void aProbeThatIsNeverAnsweredIsNotLost() {
    openAndWaitOut();
    Wire probe = hangingProbe();
    clock.advance(Duration.ofSeconds(31));
    assertThat(probe.read().status()).isEqualTo(504);
    clock.advance(Duration.ofSeconds(10));
    assertCloses();
  }
}
