package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The chain of fallbacks, and what may be sent twice. */
class FallbackTest extends GatewayFixture {
  private final Backend backup =
      closing(
          new Backend()
              .answering(
                  request -> response(200, "backup " + request.target() + " " + request.body())));
  private final String down = "'http://127.0.0.1:" + Ports.free() + "'";

  private void startRoute(String settings) throws IOException {
    start(
        "routes: { api: { path: '/stock/{sku}', %s } }"
            .formatted(settings.replace("BACKUP", "'" + backup.url() + "'").replace("DOWN", down)));
  }

  private Message post(String body) {
    return connect()
        .send(request("POST /stock/a", "Content-Length: " + body.length()) + body)
        .read();
  }

  @Test
  void fallbacksAreTriedInOrderAndNameThemselves() throws Exception {
    backend.answering(500, "broken");
    startRoute(
        "to: BACKEND, fallback: [{ to: DOWN }, { to: BACKUP, rewrite: '/basic/{sku}' },"
            + " { respond: { json: { in_stock: null } } }]");
    Message answer = ask("GET /stock/Kettle?x=1");
    assertThat(answer.body()).isEqualTo("backup /basic/Kettle?x=1 ");
    assertThat(answer.header("Weir-Fallback")).isEqualTo("upstream");

    backup.answering(503, "also broken");
    Message last = ask("GET /stock/a");
    assertThat(last.status()).isEqualTo(200);
    assertThat(last.body()).isEqualTo("{\"in_stock\":null}");
    assertThat(last.header("Weir-Fallback")).isEqualTo("respond");
    assertThat(metric("weir_fallbacks_total", "kind=upstream")).isEqualTo(1);
    assertThat(metric("weir_requests_total", "outcome=degraded")).isEqualTo(2);
    assertThat(backend.connections()).as("connections after failing answers").isEqualTo(1);
  }

  @Test
  void aCredentialThatTheRouteSetsReachesNoOtherUpstream() throws Exception {
    backend.answering(500, "broken");
    startRoute(
        "to: BACKEND, set_headers: { Authorization: partner, X-Api-Key: a, X-Env: prod },"
            + " fallback: [{ rewrite: /again }, { to: BACKUP, set_headers: { x-api-key: b } }]");
    assertThat(ask("GET /stock/a", "Authorization: caller").status()).isEqualTo(200);

    assertThat(backend.requests())
        .extracting(request -> request.header("Authorization"))
        .containsExactly("partner", "partner");
    assertThat(backup.requests())
        .flatMap(
            sent -> Stream.of("Authorization", "X-Api-Key", "X-Env").map(sent::header).toList())
        .containsExactly(null, "b", "prod");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10, 3_000_000})
  void whenNoFallbackAnswersTheCallerGetsTheUpstreamsOwnFailure(int size) throws Exception {
    backend.answering(request -> response(503, "x".repeat(size), "Retry-After: 7"));
    startRoute("to: BACKEND, fallback: [{ to: DOWN }]");
    Message answer = ask("GET /stock/a");
    assertThat(answer.status()).isEqualTo(503);
    assertThat(answer.body().length()).isEqualTo(size);
    assertThat(answer.header("Retry-After")).isEqualTo("7");
    assertThat(answer.header("Weir-Fallback")).isNull();
  }

  @Test
  void neitherARefusalNorAnUpstreamsOwn4xxFallsBack() throws Exception {
    backend.answering(429, "mine");
    startRoute("to: BACKEND, limits: { all: { rate: 1/h } }, fallback: [{ to: BACKUP }]");
    assertThat(ask("GET /stock/a").body()).isEqualTo("mine");
    assertThat(ask("GET /stock/a").status()).isEqualTo(429);
    assertThat(backup.requests()).isEmpty();
  }

  @Test
  void aTimeoutAndAnAnswerThatBreaksBeforeItsBodyFallBack() throws Exception {
    startRoute("to: BACKEND, fallback: [{ to: BACKUP }]");
    Wire caller = connect().send(request("GET /stock/a"));
    backend.accept().read();
    clock.advance(Duration.ofSeconds(31));
    assertThat(caller.read().body()).startsWith("backup");

    caller.send(request("GET /stock/a"));
    Wire server = backend.accept();
    server.read();
    server.send("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n").close();
    assertThat(caller.read().body()).startsWith("backup");
  }

  @Test
  void aWriteThatMayHaveArrivedIsNeverSentElsewhere() throws Exception {
    startRoute("to: BACKEND, fallback: [{ to: BACKUP }]");
    backend.answering(500, "broken");
    assertThat(post("order").status()).isEqualTo(500);
    backend.answering(request -> null);
    assertThat(post("order").status()).isEqualTo(502);
    assertThat(backend.requests()).hasSize(2);
    assertThat(backup.requests()).isEmpty();
  }

  @Test
  void aWriteThatNeverLeftGoesElsewhereWhateverItsSize() throws Exception {
    startRoute("to: DOWN, max_buffer: 1KB, fallback: [{ to: BACKUP }]");
    assertThat(post("x".repeat(500_000)).status()).isEqualTo(200);
    assertThat(backup.requests().get(0).body().length()).isEqualTo(500_000);
  }

  @Test
  void anIdempotentWriteIsSentAgainOnlyWithinMaxBuffer() throws Exception {
    backend.answering(500, "broken");
    startRoute("to: BACKEND, idempotent: true, max_buffer: 100KB, fallback: [{ to: BACKUP }]");
    String fits = "0123456789".repeat(10_240);
    assertThat(post(fits).body().equals("backup /stock/a " + fits)).isTrue();
    assertThat(post(fits + "!").status()).isEqualTo(500);
    assertThat(backup.requests()).hasSize(1);
    assertThat(backup.requests().get(0).header("X-Request-Id"))
        .isEqualTo(backend.requests().get(0).header("X-Request-Id"));
  }

  @Test
  void anUploadThatBreaksHalfWayGoesOnAtTheBackup() throws Exception {
    startRoute("to: BACKEND, idempotent: true, fallback: [{ to: BACKUP }]");
    Wire caller =
        connect().send(request("PUT /stock/a", "Transfer-Encoding: chunked") + "3\r\none\r\n");
    Wire server = backend.accept();
    server.readHead();
    assertThat(server.chunk()).isEqualTo("one");
    server.close();
    Await.until("the backup is called", () -> backup.connections() == 1);
    assertThat(caller.send("3\r\ntwo\r\n0\r\n\r\n").read().body()).endsWith(" onetwo");
  }

  @Test
  void theBreakerHearsOfTheUpstreamAloneAndChargesStayOnlyIfAFallbackAnswers() throws Exception {
    backend.answering(500, "broken");
    startRoute(
        "to: BACKEND, limits: { all: { rate: 4/h } }, fallback: [{ to: BACKUP }],"
            + " breaker: { open_when: [{ consecutive_failures: 2 }] }");
    assertThat(statuses(3, "GET /stock/a")).containsOnly(200);
    assertThat(backend.requests()).hasSize(2);

    backup.answering(500, "also broken");
    for (int i = 0; i < 3; i++) {
      Message refusal = ask("GET /stock/a");
      assertThat(refusal.status()).isEqualTo(503);
      assertThat(refusal.header("Retry-After")).isEqualTo("60");
    }
    backup.answering(200, "back");
    assertThat(statuses(2, "GET /stock/a")).containsExactly(200, 429);
  }

  @Test
  void aRouteThatIsOffAnswersFromItsFallbacksOrWith503() throws Exception {
    start(
        """
        routes:
          a: { path: /a, to: BACKEND, enabled: false, fallback: [{ respond: { text: later } }] }
          b: { path: /b, to: BACKEND, enabled: false }
        """);
    assertThat(ask("GET /a").body()).isEqualTo("later");
    Message off = ask("GET /b");
    assertThat(off.status()).isEqualTo(503);
    assertThat(off.header("Retry-After")).isNotNull();
    assertThat(backend.connections()).isZero();
  }

  @Test
  void maintenanceAnswersEverythingUnderItWithNoLimitsOrFallbacks() throws Exception {
    start(
        """
        maintenance: { json: { back: soon } }
        limits: { all: { rate: 1/h } }
        routes:
          a: { path: /a, to: BACKEND, fallback: [{ respond: { text: no } }] }
          b: { path: /b, to: BACKEND, maintenance: { status: 200, text: own } }
        """);
    assertThat(List.of("/a", "/a", "/none"))
        .map(path -> ask("GET " + path))
        .allMatch(answer -> answer.status() == 503 && answer.body().equals("{\"back\":\"soon\"}"));
    assertThat(ask("GET /b").body()).isEqualTo("own");
    gateway.apply(policy(PLAIN + "maintenance: true"));
    assertThat(ask("GET /").json().get("detail").asString()).contains("maintenance");
  }

  @Test
  void aCallerThatHangsUpDuringAFallbackFreesEverything() throws Exception {
    Backend silent = closing(new Backend());
    backend.answering(500, "x".repeat(3_000_000));
    startRoute(
        "to: BACKEND, limits: { open: { in_flight: 1 } }, fallback: [{ to: '"
            + silent.url()
            + "' }]");
    Wire caller = connect().send(request("GET /stock/a"));
    Wire server = silent.accept();
    server.read();
    caller.close();
    assertThat(server.rest()).isEmpty();
    awaitMetric(1, "weir_requests_total", "outcome=cancelled");
    backend.answering(200, "ok");
    assertThat(ask("GET /stock/a").status()).isEqualTo(200);
  }

  @Test
  void aReadIsRetriedOnAnotherServerAndCountsOnceForTheBreaker() throws Exception {
    backend.answering(502, "broken");
    start(
        "upstreams: { shop: { servers: [BACKEND, '%s'], eject: false } }\n".formatted(backup.url())
            + "routes: { api: { to: shop, breaker: {} } }");
    assertThat(statuses(6, "GET /")).containsOnly(200);
    assertThat(metric("weir_retries_total")).isEqualTo(backend.requests().size()).isPositive();
    assertThat(metric("weir_breaker_calls_total")).isEqualTo(6);
    assertThat(metric("weir_breaker_calls_total", "result=success")).isEqualTo(6);
    int before = backend.requests().size() + backup.requests().size();
    assertThat(statuses(6, "POST /")).contains(502);
    assertThat(backend.requests().size() + backup.requests().size()).isEqualTo(before + 6);
  }
}
