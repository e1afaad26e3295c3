package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadRequestTest extends GatewayFixture {
  static List<Arguments> faults() {
    return List.of(
        arguments(400, "not HTTP", "\u0016\u0003\u0001\u0002\u0000\u0001"),
        arguments(400, "no version", "GET /\r\n\r\n"),
        arguments(400, "a star that is not for OPTIONS", request("GET *")),
        arguments(400, "no Host", "GET / HTTP/1.1\r\n\r\n"),
        arguments(400, "two Hosts", request("GET /", "Host: a", "Host: b")),
        arguments(400, "a path in Host", request("GET /", "Host: a/b")),
        arguments(400, "a space before the colon", request("GET /", "Content-Length : 0")),
        arguments(400, "a NUL in a value", request("GET /", "X: a\0b")),
        arguments(400, "a bare CR in a value", request("GET /", "X: a\rb")),
        arguments(400, "two lengths", request("POST /", "Content-Length: 1", "Content-Length: 2")),
        arguments(400, "a signed length", request("POST /", "Content-Length: +1")),
        arguments(
            400,
            "a length and chunks",
            request("POST /", "Content-Length: 1", "Transfer-Encoding: chunked")),
        arguments(400, "another coding", request("POST /", "Transfer-Encoding: gzip, chunked")),
        arguments(400, "chunks in 1.0", "POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n"),
        arguments(400, "a bad chunk", request("POST /", "Transfer-Encoding: chunked") + "zz\r\n"),
        arguments(413, "a long body", request("POST /", "Content-Length: 1025")),
        arguments(
            413,
            "long chunks",
            request("POST /", "Transfer-Encoding: chunked") + "401\r\n" + "x".repeat(1025)),
        arguments(414, "a long target", withLine((16 << 10) + 1)),
        arguments(417, "an odd Expect", request("GET /", "Expect: magic")),
        arguments(431, "a long field", withFieldBytes((64 << 10) + 1)),
        arguments(431, "many fields", withFields(257)),
        arguments(501, "a tunnel", request("CONNECT shop.test:443")),
        arguments(505, "another version", "GET / HTTP/3.0\r\nHost: a\r\n\r\n"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("faults")
  void aFaultyRequestIsAnsweredAndItsConnectionClosed(int status, String name, String text)
      throws Exception {
    backend.answering(200, "ok");
    start(PLAIN + "max_body: 1024B");
    Wire caller = connect().send(text);
    Message answer = caller.read();
    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.header("Content-Type")).isEqualTo("application/problem+json");
    assertThat(answer.json().get("status").asInt()).isEqualTo(status);
    assertThat(caller.rest()).isEmpty();
    assertThat(backend.requests()).isEmpty();
    assertThat(metric("weir_requests_total", "outcome=invalid")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/a/..;/b", "/a/..%2fb", "/a/..\\b", "/a\u0001", "relative"})
  void anAmbiguousTargetNeverReachesTheUpstream(String target) throws Exception {
    start(PLAIN);
    assertThat(ask("GET " + target).status()).isEqualTo(400);
    assertThat(backend.connections()).isZero();
  }

  @Test
  void requestsAtEachCapPass() throws Exception {
    backend.answering(200, "ok");
    start(PLAIN + "max_body: 1024B");
    String upload = request("POST /", "Content-Length: 1024") + "x".repeat(1024);
    for (String text :
        List.of(withLine(16 << 10), withFieldBytes(64 << 10), withFields(256), upload)) {
      assertThat(connect().send(text).read().status()).as("%d bytes", text.length()).isEqualTo(200);
    }
  }

  private static String withLine(int bytes) {
    return request("GET /" + "a".repeat(bytes - "GET / HTTP/1.1".length()));
  }

  /** Line ends are not counted. */
  private static String withFieldBytes(int bytes) {
    return request("GET /", "Host: a", "X: " + "a".repeat(bytes - "Host: aX: ".length()));
  }

  private static String withFields(int count) {
    return "GET / HTTP/1.1\r\nHost: a\r\n" + "X: 1\r\n".repeat(count - 1) + "\r\n";
  }

  @Test
  void aBodyThatIsTooLargeCostsNothingAndItsSenderCanFinishWriting() throws Exception {
    backend.answering(200, "ok");
    start(PLAIN + "max_body: 1MB\nlimits: { all: { rate: 1/h } }");
    String upload = request("POST /", "Content-Length: 20000000") + "x".repeat(20_000_000);
    assertThat(connect().send(upload).read().status()).isEqualTo(413);
    assertThat(ask("GET /").status()).isEqualTo(200);
  }

  @Test
  void headersThatTrickleInTimeOutAsAWhole() throws Exception {
    start(PLAIN);
    Wire caller = connect().send("GET / HTTP/1.1\r\nX: ");
    passTimeUntil(Duration.ofSeconds(1), () -> caller.send("a").hasInput());
    assertThat(caller.read().status()).isEqualTo(408);
  }

  @Test
  void aBodyThatStopsTimesOutAndIsNoFailureOfTheUpstream() throws Exception {
    start("routes: { api: { to: BACKEND, breaker: {} } }");
    Wire caller = connect().send(request("POST /", "Content-Length: 9") + "some");
    Wire server = backend.accept();
    server.readHead();
    passTimeUntil(Duration.ofSeconds(10), caller::hasInput);
    assertThat(caller.read().status()).isEqualTo(408);
    assertThat(server.rest()).isEqualTo("some");
    assertThat(metric("weir_breaker_calls_total", "result=failure")).isZero();
  }

  @Test
  void silentConnectionsAreClosedWithoutAnAnswer() throws Exception {
    backend.answering(200, "ok");
    start(PLAIN);
    Wire used = connect();
    used.ask("GET /");
    for (Wire wire : List.of(connect(), used)) {
      CompletableFuture<String> rest = CompletableFuture.supplyAsync(wire::rest);
      passTimeUntil(Duration.ofSeconds(10), rest::isDone);
      assertThat(rest.join()).isEmpty();
    }
  }

  @Test
  void aCallerThatStopsReadingIsDropped() throws Exception {
    backend.answering(200, "x".repeat(40_000_000));
    start(PLAIN);
    connect().send(request("GET /")).readHead();
    passTimeUntil(Duration.ofSeconds(10), () -> metric("weir_requests_total") == 1);
    assertThat(metric("weir_requests_total", "outcome=cancelled")).isEqualTo(1);
  }

  @Test
  void aConnectionPastTheCapIsTurnedAway() throws Exception {
    backend.answering(200, "ok");
    start(PLAIN + "max_connections: 1");
    Wire first = connect();
    assertThat(first.ask("GET /").status()).isEqualTo(200);
    assertThat(ask("GET /").status()).isEqualTo(503);
    assertThat(admin("/healthz").status()).isEqualTo(200);
    first.close();
    Await.until("the place is free", () -> ask("GET /").status() == 200);
  }
}
