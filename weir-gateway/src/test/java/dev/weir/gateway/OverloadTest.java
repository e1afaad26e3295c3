package dev.weir.gateway;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.TransportFixture;
import dev.weir.gateway.kit.Wire;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When a request holds a slot at its upstream, and what becomes of one that gets none. */
class OverloadTest extends TransportFixture {
  private static final String OK = Wire.response(200, "ok");
  private static final String LIMITED = "limits: { all: { rate: 10/h } }";

  private final Backend spare = closing(new Backend());

  private String oneSlot(String keys) {
    return """
        upstreams:
          shop: { servers: [BACKEND], concurrency: 1 }
          spare: { servers: ["%s"], concurrency: 1 }
        routes:
          api: { path: /**, to: shop, %s }
          direct: { path: /direct, to: spare }
        """
        .formatted(spare.url(), keys);
  }

  private Wire begin(String line, String... fields) {
    return connect().send(Wire.request(line, fields));
  }

  /** The server's end of a request that it has read and not answered. */
  private Wire hold(Backend server, String target) throws InterruptedException {
    begin("GET " + target);
    Wire held = server.accept();
    assertThat(held.read().target()).isEqualTo(target);
    return held;
  }

  private void awaitGate(String upstream, int inFlight, int waiting) {
    awaitMetric(waiting, "weir_concurrency_waiting", "upstream=" + upstream);
    awaitMetric(inFlight, "weir_concurrency_in_flight", "upstream=" + upstream);
  }

  /** Sends a request that waits at each of these upstreams until it is shed. */
  private Message shedAt(String... upstreams) {
    Wire caller = begin("GET /shed");
    for (String upstream : upstreams) {
      awaitGate(upstream, 1, 1);
      clock.advance(ofSeconds(1));
    }
    return caller.read();
  }

  private void assertSlotIsFree() {
    backend.answering(200, "ok");
    assertThat(ask("GET /next").status()).isEqualTo(200);
  }

  @Test
  void aRequestThatGetsNoSlotIsShedAndCostsNothing() throws Exception {
    start(oneSlot(LIMITED));
    Wire held = hold(backend, "/held");
    Message shed = shedAt("shop");
    assertThat(shed.status()).isEqualTo(503);
    assertThat(shed.header("Retry-After")).isEqualTo("1");
    assertThat(metric("weir_requests_total", "outcome=shed", "status=503")).isEqualTo(1);
    assertThat(metric("weir_concurrency_limit", "upstream=shop")).isEqualTo(1);

    Wire next = begin("GET /next");
    awaitGate("shop", 1, 1);
    gateway.apply(policy(oneSlot(LIMITED + ", priority: 1")));
    awaitGate("shop", 1, 1);
    assertThat(held.send(OK).read().target()).isEqualTo("/next");
    held.send(OK);
    assertThat(next.read().header("X-RateLimit-Remaining")).isEqualTo("8");
  }

  @Test
  void aCallerThatLeavesAFallbacksLinePaysNothingButOneThatReachedItPays() throws Exception {
    start(oneSlot(LIMITED + ", enabled: false, fallback: [{ to: spare }]"));
    Wire held = hold(spare, "/direct");
    Wire early = begin("GET /early");
    awaitGate("spare", 1, 1);
    early.close();
    awaitMetric(1, "weir_requests_total", "status=499");

    Wire late = begin("GET /late");
    awaitGate("spare", 1, 1);
    assertThat(held.send(OK).read().target()).isEqualTo("/late");
    late.close();
    awaitMetric(2, "weir_requests_total", "status=499");

    spare.answering(200, "ok");
    assertThat(ask("GET /next").header("X-RateLimit-Remaining")).isEqualTo("8");
  }

  @Test
  void aBodyThatWasReadForItsKeyWaitsForASlotAndArrivesWhole() throws Exception {
    start(oneSlot("limits: { account: { per: 'body:/user', rate: 2/h } }"));
    Wire held = hold(backend, "/held");
    Wire gone = begin("POST /gone", "Content-Length: 7").send("user=al");
    awaitGate("shop", 1, 1);
    gone.close();
    awaitGate("shop", 1, 0);

    Wire caller = begin("POST /login", "Content-Length: 7").send("user=al");
    awaitGate("shop", 1, 1);
    assertThat(held.send(OK).read().body()).isEqualTo("user=al");
    held.send(OK);
    assertThat(caller.read().header("X-RateLimit-Remaining")).isEqualTo("1");
  }

  @Test
  void aFallbacksUpstreamHasItsOwnGateAndOnlyAnAnswerKeepsTheCharge() throws Exception {
    start(oneSlot(LIMITED + ", fallback: [{ to: spare }]"));
    hold(backend, "/held");
    Wire held = hold(spare, "/direct");
    assertThat(shedAt("shop", "spare").status()).isEqualTo(503);

    Wire caller = begin("GET /second");
    awaitGate("shop", 1, 1);
    clock.advance(ofSeconds(1));
    awaitGate("spare", 1, 1);
    assertThat(held.send(OK).read().target()).isEqualTo("/second");
    held.send(OK);
    Message answer = caller.read();
    assertThat(answer.header("Weir-Fallback")).isEqualTo("upstream");
    assertThat(answer.header("X-RateLimit-Remaining")).isEqualTo("8");
    awaitGate("spare", 0, 0);
  }

  @Test
  void aFailedCallFreesItsSlotAndAHangUpAtTheFallbackFreesThatOne() throws Exception {
    backend.answering(500, "no");
    start(oneSlot("fallback: [{ to: spare }]"));
    Wire first = begin("GET /first");
    spare.accept().read();
    Wire second = begin("GET /second");
    awaitGate("spare", 1, 1);
    awaitGate("shop", 0, 0);
    second.close();
    awaitGate("spare", 1, 0);
    first.close();
    awaitGate("spare", 0, 0);
    assertThat(spare.connections()).isEqualTo(1);
  }

  @Test
  void aRequestWhoseCallerHasGoneIsNeverForwardedAndCostsNothing() throws Exception {
    start(oneSlot(LIMITED));
    Wire held = hold(backend, "/held");
    Wire reader = begin("GET /gone");
    Wire writer = begin("POST /gone", "Content-Length: 900000").send("x".repeat(900_000));
    awaitGate("shop", 1, 2);
    reader.close();
    writer.close();
    awaitGate("shop", 1, 0);

    held.send(OK);
    awaitMetric(1, "weir_requests_total", "status=200");
    Wire next = begin("GET /next");
    assertThat(held.read().target()).isEqualTo("/next");
    held.send(OK);
    assertThat(next.read().header("X-RateLimit-Remaining")).isEqualTo("8");
  }

  @Test
  void aBodyWithinMaxBufferIsReadBeforeItsRequestAsksForASlot() throws Exception {
    backend.answering(request -> Wire.response(200, request.body()));
    start(oneSlot(""));
    Wire slow = begin("POST /slow", "Content-Length: 4", "Expect: 100-continue");
    assertThat(slow.read().status()).isEqualTo(100);
    slow.send("ab");
    assertThat(ask("GET /next").status()).isEqualTo(200);
    assertThat(slow.send("cd").read().body()).isEqualTo("abcd");
    assertThat(backend.requests()).map(Message::target).containsExactly("/next", "/slow");
  }

  @Test
  void aBodyIsNotAskedForIfALimitOrTheBreakerRefusesItsRequest() throws Exception {
    backend.answering(500, "no");
    String[] fields = {"Content-Length: 4", "Expect: 100-continue"};
    start(oneSlot("breaker: { open_when: [{ consecutive_failures: 1 }] }"));
    ask("GET /");
    assertThat(ask("POST /", fields).status()).isEqualTo(503);
    gateway.apply(policy(oneSlot("limits: { all: { rate: 1/h } }")));
    ask("GET /");
    assertThat(ask("POST /", fields).status()).isEqualTo(429);
  }

  @Test
  void aStreamedUploadThatLagsGivesUpItsSlotAndGoesOn() throws Exception {
    start(oneSlot(""));
    Wire slow = begin("POST /slow", "Transfer-Encoding: chunked").send("2\r\nab\r\n");
    Wire server = backend.accept();
    Message head = server.readHead();
    awaitGate("shop", 1, 0);
    clock.advance(ofMillis(200));
    awaitGate("shop", 0, 0);
    assertSlotIsFree();
    slow.send("0\r\n\r\n");
    assertThat(server.readBody(head).body()).isEqualTo("ab");
    server.send(OK);
    assertThat(slow.read().status()).isEqualTo(200);
    awaitGate("shop", 0, 0);
  }

  @Test
  void streamsDownloadsAndWebSocketsHoldASlotOnlyUntilTheirHead() throws Exception {
    start(oneSlot(""));
    String upgrade = "Connection: Upgrade\r\nUpgrade: websocket";
    for (String head :
        List.of(
            "200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked",
            "200 OK\r\nContent-Length: 1000000",
            "101 Switching Protocols\r\n" + upgrade)) {
      Wire caller = head.startsWith("101") ? begin("GET /", upgrade) : begin("GET /");
      Wire server = backend.accept();
      server.read();
      awaitGate("shop", 1, 0);
      server.send("HTTP/1.1 " + head + "\r\n\r\n");
      assertThat(caller.readHead().line()).contains(head.substring(0, 3));
      awaitGate("shop", 0, 0);
    }
    assertSlotIsFree();
  }

  @Test
  void aPreflightTakesASlotUnlessWeirAnswersIt() throws Exception {
    String[] fields = {"Origin: https://a.example", "Access-Control-Request-Method: PUT"};
    start(oneSlot(""));
    hold(backend, "/held");
    begin("OPTIONS /", fields);
    awaitGate("shop", 1, 1);
    gateway.apply(policy(oneSlot("cors: { origins: ['https://a.example'] }")));
    assertThat(ask("OPTIONS /", fields).status()).isEqualTo(204);
  }

  @Test
  void timeoutsLowerAnAdaptiveLimit() throws Exception {
    start(oneSlot("").replaceFirst("concurrency: 1", "concurrency: adaptive"));
    double first = metric("weir_concurrency_limit", "upstream=shop");
    List<Wire> callers = Stream.generate(() -> begin("GET /")).limit(12).toList();
    for (int i = 0; i < callers.size(); i++) {
      backend.accept().read();
    }
    clock.advance(ofSeconds(31));
    assertThat(callers).allMatch(caller -> caller.read().status() == 504);
    assertThat(metric("weir_concurrency_limit", "upstream=shop")).isLessThan(first / 2);
    awaitGate("shop", 0, 0);
  }
}
