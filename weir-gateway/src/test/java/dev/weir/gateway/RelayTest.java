package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.TransportFixture;
import dev.weir.gateway.kit.Wire;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Messages cross the gateway whole, on each transport. */
class RelayTest extends TransportFixture {
  @Test
  void aRequestAndItsAnswerCrossUnchanged() throws Exception {
    backend.answering(request -> response(201, "made", "Set-Cookie: a=1", "Set-Cookie: b=2"));
    start(PLAIN);
    Message answer =
        connect()
            .send(
                request("POST /A//b?x=%20&y", "X-Mixed-Case: caf\u00e9", "Content-Length: 2")
                    + "hi")
            .read();

    Message sent = backend.requests().get(0);
    assertThat(sent.line()).isEqualTo("POST /A//b?x=%20&y HTTP/1.1");
    assertThat(sent.fields()).contains("X-Mixed-Case: caf\u00e9", "Host: shop.test");
    assertThat(sent.body()).isEqualTo("hi");
    assertThat(answer.line()).isEqualTo("HTTP/1.1 201 Status");
    assertThat(answer.headers("Set-Cookie")).containsExactly("a=1", "b=2");
    assertThat(answer.header("Date")).isEqualTo("Mon, 02 Mar 2026 10:00:00 GMT");
    assertThat(answer.body()).isEqualTo("made");
  }

  @Test
  void callersShareOneUpstreamConnection() throws Exception {
    backend.answering(200, "ok");
    start(PLAIN);
    assertThat(statuses(5, "GET /")).containsOnly(200);
    assertThat(backend.connections()).isEqualTo(1);
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrderRefusalsToo() throws Exception {
    backend.answering(request -> response(200, request.target() + request.body()));
    start(
        "routes: { api: { path: /a/*, to: BACKEND }, own: { path: /own, respond: { text: own } } }");
    StringBuilder batch = new StringBuilder();
    for (int i = 0; i < 500; i++) {
      batch.append(request("POST /a/" + i, "Content-Length: 1")).append('!');
      batch.append(request("POST /none", "Content-Length: 3")).append("GET");
      batch.append(request("GET /own"));
    }
    Wire caller = connect();
    CompletableFuture<?> sending = CompletableFuture.runAsync(() -> caller.send(batch.toString()));
    for (int i = 0; i < 500; i++) {
      assertThat(caller.read().body()).isEqualTo("/a/" + i + "!");
      assertThat(caller.read().status()).isEqualTo(404);
      assertThat(caller.read().body()).isEqualTo("own");
    }
    sending.join();
  }

  @Test
  void weirsOwnAnswerReachesACallerThatHasEndedItsOutput() throws Exception {
    start("routes: { own: { path: /own, respond: { text: own } } }");
    for (int i = 0; i < 50; i++) {
      Wire caller = connect().send(request("GET /own"));
      caller.socket().shutdownOutput();
      assertThat(caller.read().body()).isEqualTo("own");
    }
  }

  @Test
  void aRequestSentByteByByteIsUnderstood() throws Exception {
    backend.answering(request -> response(200, request.body()));
    start(PLAIN);
    Wire caller = connect();
    String text =
        request("POST /", "Transfer-Encoding: chunked") + "2\r\nab\r\n1;x=y\r\nc\r\n0\r\n\r\n";
    text.chars().forEach(c -> caller.send(Character.toString(c)));
    assertThat(caller.read().body()).isEqualTo("abc");
  }

  @Test
  void eachPartOfABodyIsPassedOnAsItArrivesWithTrailers() throws Exception {
    start(PLAIN);
    Wire caller = connect().send(request("POST /", "Transfer-Encoding: chunked"));
    Wire server = backend.accept();
    Message sent = server.readHead();
    server.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
    Message answer = caller.readHead();
    for (String part : List.of("one", "two")) {
      caller.send("3\r\n" + part + "\r\n");
      assertThat(server.chunk()).isEqualTo(part);
      server.send("3\r\n" + part + "\r\n");
      assertThat(caller.chunk()).isEqualTo(part);
    }
    caller.send("0\r\nSum: 1\r\nX-Forwarded-For: 192.0.2.1\r\n\r\n");
    assertThat(server.readBody(sent).trailers()).containsExactly("Sum: 1");
    server.send("0\r\nSum: 2\r\n\r\n");
    assertThat(caller.readBody(answer).trailers()).containsExactly("Sum: 2");
  }

  @Test
  void aReaderThatStopsHoldsBackTheSenderInEitherDirection() throws Exception {
    int size = 96 << 20;
    start(PLAIN);
    Wire caller = connect().send(request("PUT /", "Content-Length: " + size));
    Wire server = backend.accept();
    server.readHead();
    assertHeldBackThenWhole(caller, server, size);
    server.send("HTTP/1.1 200 OK\r\nContent-Length: " + size + "\r\n\r\n");
    caller.readHead();
    assertHeldBackThenWhole(server, caller, size);
  }

  private static void assertHeldBackThenWhole(Wire from, Wire to, int size) throws Exception {
    int block = 1 << 16;
    AtomicInteger sent = new AtomicInteger();
    CompletableFuture<?> sending =
        CompletableFuture.runAsync(
            () -> {
              while (sent.get() < size) {
                from.send(Character.toString(sent.get() / block % 251).repeat(block));
                sent.addAndGet(block);
              }
            });
    for (int before = -1; before != sent.get(); Thread.sleep(200)) {
      before = sent.get();
    }
    assertThat(sent.get()).as("bytes taken while nobody read").isLessThan(size);
    for (int i = 0; i < size / block; i++) {
      assertThat(to.take(block).equals(Character.toString(i % 251).repeat(block))).isTrue();
    }
    sending.join();
  }

  @Test
  void anAnswerThatEndsWithItsConnectionArrivesWholeAtASlowCaller() throws Exception {
    start(PLAIN);
    Wire caller = connect().send(request("GET /"));
    Wire server = backend.accept();
    server.read();
    String body = "0123456789".repeat(1_500_000);
    CompletableFuture.runAsync(() -> server.send("HTTP/1.0 200 OK\r\n\r\n" + body).close());
    Thread.sleep(300);
    assertThat(caller.read().body().equals(body)).isTrue();
  }

  @Test
  void continueIsSentOnlyToARequestThatWillBeForwarded() throws Exception {
    backend.answering(request -> response(200, request.body()));
    start(PLAIN + "limits: { all: { rate: 1/h } }");
    String head = request("POST /", "Expect: 100-continue", "Content-Length: 2");
    Wire caller = connect().send(head);
    assertThat(caller.read().status()).isEqualTo(100);
    assertThat(caller.send("hi").read().body()).isEqualTo("hi");
    assertThat(backend.requests().get(0).header("Expect")).isNull();

    Message refusal = caller.send(head).read();
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Connection")).isEqualTo("close");
  }

  @Test
  void earlyHintsReachTheCallerBeforeTheAnswer() throws Exception {
    backend.answering(
        request ->
            "HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n"
                + response(200, "ok"));
    start(PLAIN);
    Wire caller = connect();
    assertThat(caller.ask("GET /").header("Link")).isEqualTo("</a>");
    assertThat(caller.read().body()).isEqualTo("ok");
  }

  @Test
  void answersWithoutABodyKeepBothConnectionsInStep() throws Exception {
    backend.answering(
        request -> "HTTP/1.1 " + request.target().substring(1) + " X\r\nContent-Length: 7\r\n\r\n");
    start("routes: { api: { path: /*, to: BACKEND } }");
    Wire caller = connect();
    assertThat(caller.send(request("HEAD /200")).readHead().header("Content-Length"))
        .isEqualTo("7");
    assertThat(caller.send(request("GET /304")).readHead().status()).isEqualTo(304);
    assertThat(caller.send(request("HEAD /no/route")).readHead().status()).isEqualTo(404);
    assertThat(caller.ask("GET /204").header("Content-Length")).isNull();
    assertThat(backend.connections()).isEqualTo(1);
  }

  @Test
  void anOldCallerGetsNoChunksAndKeepsItsConnectionOnlyIfItAsks() throws Exception {
    backend.answering(
        request ->
            request.target().equals("/chunks")
                ? "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n"
                : response(200, "ok"));
    start(PLAIN);
    Wire caller = connect().send("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
    assertThat(caller.read().header("Connection")).isEqualTo("keep-alive");
    assertThat(backend.requests().get(0).header("Host")).isEqualTo("127.0.0.1:" + backend.port());
    caller.send("GET /chunks HTTP/1.0\r\nConnection: keep-alive\r\n\r\n").readHead();
    assertThat(caller.rest()).isEqualTo("ab");
    assertThat(connect().send("GET / HTTP/1.0\r\n\r\n").rest()).endsWith("\r\n\r\nok");
  }

  @Test
  void anAnswerGivenBeforeTheUploadEndsReachesTheCaller() throws Exception {
    start(PLAIN);
    Wire caller = connect().send(request("POST /", "Content-Length: 8000000"));
    Wire server = backend.accept();
    server.readHead();
    server.send(response(401, "who?", "Connection: close")).close();
    assertThat(caller.send("x".repeat(8_000_000)).read().body()).isEqualTo("who?");
  }

  @Test
  void aCallerThatHangsUpEndsTheUpstreamsWorkAndFreesItsSlot() throws Exception {
    start(PLAIN + "limits: { open: { in_flight: 1 } }");
    Wire caller = connect().send(request("GET /"));
    Wire server = backend.accept();
    server.read();
    assertThat(ask("GET /").status()).isEqualTo(429);
    caller.close();
    assertThat(server.rest()).isEmpty();
    awaitMetric(1, "weir_requests_total", "status=499", "outcome=cancelled");
    backend.answering(200, "ok");
    assertThat(ask("GET /").status()).isEqualTo(200);
  }
}
