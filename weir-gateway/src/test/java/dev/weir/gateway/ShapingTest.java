package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Splits, rewriting, header settings, and answers to other origins. */
class ShapingTest extends GatewayFixture {
  private static final String[] PREFLIGHT = {
    "Origin: https://app.test",
    "Access-Control-Request-Method: PUT",
    "Access-Control-Request-Headers: x-key"
  };

  @BeforeEach
  void backendAnswers() {
    backend.answering(
        request ->
            response(
                200,
                "main",
                "Server: inner",
                "Cache-Control: max-age=9",
                "Set-Cookie: a=1",
                "Access-Control-Allow-Origin: *"));
  }

  @Test
  void theRouteShapesTheRequest() throws Exception {
    start(
        """
        routes:
          api:
            path: /api/**
            to: BACKEND
            strip_prefix: /api
            preserve_host: false
            set_headers: { X-Env: prod, Cookie: "", X-Forwarded-Proto: https }
        """);
    ask("GET //API/Users/1?q=2", "x-env: mine", "Cookie: a=1");
    Message sent = backend.requests().get(0);
    assertThat(sent.target()).isEqualTo("/Users/1?q=2");
    assertThat(sent.header("Host")).isEqualTo("127.0.0.1:" + backend.port());
    assertThat(sent.header("X-Forwarded-Host")).isEqualTo("shop.test");
    assertThat(sent.header("X-Forwarded-Proto")).isEqualTo("https");
    assertThat(sent.header("X-Env")).isEqualTo("prod");
    assertThat(sent.header("Cookie")).isNull();
  }

  @Test
  void responseHeadersGoOnEveryAnswer() throws Exception {
    start(
        """
        response_headers: { X-Top: "1" }
        routes:
          api:
            path: /a
            to: BACKEND
            limits: { all: { rate: 1/h } }
            response_headers: { Cache-Control: no-store, Server: "", Set-Cookie: b=2 }
        """);
    Message answer = ask("GET /a");
    assertThat(answer.header("Cache-Control")).isEqualTo("no-store");
    assertThat(answer.header("Server")).isNull();
    assertThat(answer.headers("Set-Cookie")).containsExactlyInAnyOrder("a=1", "b=2");
    assertThat(ask("GET /a").fields()).contains("X-Top: 1", "Cache-Control: no-store");
    assertThat(ask("GET /none").fields()).contains("X-Top: 1");
    assertThat(ask("GET /a", "Host: a/b").fields()).contains("X-Top: 1");
  }

  @Test
  void aSplitFollowsItsWeightsAndEachCallerStaysOnItsSide() throws Exception {
    Backend canary = closing(new Backend().answering(200, "canary"));
    start(
        """
        trusted_proxies: [127.0.0.1]
        upstreams: { main: { servers: [BACKEND] }, canary: { servers: ["%s"] } }
        routes: { api: { to: { main: 80, canary: 20 } } }
        """
            .formatted(canary.url()));
    Wire caller = connect();
    for (int i = 0; i < 250; i++) {
      String from = "X-Forwarded-For: 203.0.113." + i;
      assertThat(caller.ask("GET /a", from).body()).isEqualTo(caller.ask("GET /b", from).body());
    }
    assertThat(canary.requests().size() / 2).isBetween(30, 70);
  }

  @Test
  void corsAnswersPreflightsForFreeAndMakesRefusalsReadable() throws Exception {
    start(
        """
        routes:
          api:
            methods: [GET, PUT]
            to: BACKEND
            cors: { origins: ["https://app.test"], credentials: true }
            limits: { all: { per: ip, rate: 1/h } }
        """);
    assertThat(statuses(5, "OPTIONS /", PREFLIGHT)).containsOnly(204);
    assertThat(ask("OPTIONS /", PREFLIGHT).fields())
        .contains(
            "Access-Control-Allow-Origin: https://app.test",
            "Access-Control-Allow-Credentials: true",
            "Access-Control-Allow-Methods: PUT",
            "Access-Control-Allow-Headers: x-key");
    Message other = ask("PUT /", "Origin: https://other.test");
    assertThat(other.status()).isEqualTo(200);
    assertThat(other.header("Access-Control-Allow-Origin")).isNull();
    assertThat(other.header("Vary")).isEqualTo("Origin");

    Message refusal = ask("PUT /", "Origin: https://app.test");
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Access-Control-Allow-Origin")).isEqualTo("https://app.test");
    assertThat(refusal.header("Access-Control-Expose-Headers")).contains("Retry-After");
    assertThat(backend.requests()).hasSize(1);
  }

  @Test
  void withOnlyResponseHeadersThePreflightIsTheUpstreamsUntilThatIsDown() throws Exception {
    start(
        """
        routes:
          api:
            to: BACKEND
            response_headers: { Access-Control-Allow-Origin: "*" }
            limits: { all: { per: ip, rate: 2/h } }
            breaker: { open_when: [{ consecutive_failures: 1 }] }
        """);
    assertThat(statuses(5, "OPTIONS /", PREFLIGHT)).containsOnly(200);
    backend.answering(500, "");
    ask("GET /");
    assertThat(ask("OPTIONS /", PREFLIGHT).status()).isEqualTo(204);
    Message open = ask("GET /");
    assertThat(open.status()).isEqualTo(503);
    assertThat(open.header("Access-Control-Allow-Origin")).isEqualTo("*");
    assertThat(open.header("Access-Control-Expose-Headers")).contains("Retry-After");
  }
}
