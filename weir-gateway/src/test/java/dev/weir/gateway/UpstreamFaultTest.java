package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.TransportFixture;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class UpstreamFaultTest extends TransportFixture {
  private static final String GUARDED = "routes: { api: { to: BACKEND, breaker: {} } }";

  private double failures() {
    return metric("weir_breaker_calls_total", "result=failure");
  }

  @Test
  void aServerThatIsDownGives502() throws Exception {
    start(GUARDED.replace("BACKEND", "'http://127.0.0.1:" + Ports.free() + "'"));
    Message answer = ask("GET /");
    assertThat(answer.status()).isEqualTo(502);
    assertThat(answer.body()).doesNotContain("127.0.0.1");
    assertThat(failures()).isEqualTo(1);
  }

  @Test
  void anAnswerThatIsNotHttpGives502() throws Exception {
    start(GUARDED);
    List<String> answers =
        List.of(
            "SSH-2.0-OpenSSH\r\n\r\n",
            "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n",
            "HTTP/1.1 200 O\rK: x\r\nContent-Length: 0\r\n\r\n",
            "HTTP/1.1 101 Switching\r\nUpgrade: other\r\n\r\n",
            "HTTP/1.1 42 Odd\r\n\r\n");
    for (String answer : answers) {
      backend.answering(request -> answer);
      assertThat(ask("POST /").status()).as(answer).isEqualTo(502);
    }
    assertThat(failures()).isEqualTo(answers.size());
  }

  @Test
  void aServerThatNeverAnswersGives504() throws Exception {
    start(GUARDED);
    Wire caller = connect().send(request("GET /"));
    Wire server = backend.accept();
    server.read();
    clock.advance(Duration.ofSeconds(31));
    assertThat(caller.read().status()).isEqualTo(504);
    assertThat(server.rest()).isEmpty();
    assertThat(failures()).isEqualTo(1);
  }

  @Test
  void aSlowUploadAndALongAnswerOutliveTheResponseTimeout() throws Exception {
    start(GUARDED);
    Wire caller = connect().send(request("POST /", "Content-Length: 3"));
    Wire server = backend.accept();
    server.readHead();
    trickle(caller, server);
    server.send("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n");
    assertThat(caller.readHead().status()).isEqualTo(200);
    trickle(server, caller);
    assertThat(metric("weir_breaker_calls_total", "result=success")).isEqualTo(1);
    assertThat(metric("weir_upstream_duration_seconds_sum")).isZero();
  }

  private void trickle(Wire from, Wire to) throws InterruptedException {
    for (int i = 0; i < 3; i++) {
      clock.advance(Duration.ofSeconds(50));
      Thread.sleep(40);
      from.send("x");
      assertThat(to.take(1)).isEqualTo("x");
    }
  }

  @Test
  void aBrokenAnswerCostsAPipeliningCallerNoneOfTheOneBefore() throws Exception {
    start(GUARDED);
    Socket slow = new Socket();
    slow.setReceiveBufferSize(2048);
    slow.connect(connect().socket().getRemoteSocketAddress());
    Wire caller = closing(new Wire(slow)).send(request("GET /whole") + request("GET /broken"));
    String whole = "x".repeat(20_000);
    Wire server = backend.accept();
    server.read();
    server.send(Wire.response(200, whole)).read();
    server.send("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nab").close();
    Await.until("the second answer has broken", () -> failures() == 1);

    caller.send(request("GET /third"));

    assertThat(caller.read().body()).isEqualTo(whole);
    assertThat(caller.rest()).endsWith("\r\n\r\nab");
  }

  @Test
  void aBodyThatBreaksOrStallsIsNeverPassedOffAsWhole() throws Exception {
    start(GUARDED);
    for (boolean stall : List.of(false, true)) {
      Wire caller = connect().send(request("GET /"));
      Wire server = backend.accept();
      server.read();
      server.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n");
      caller.readHead();
      assertThat(caller.chunk()).isEqualTo("ab");
      if (stall) {
        clock.advance(Duration.ofSeconds(61));
      } else {
        server.close();
      }
      assertThat(caller.rest()).isEmpty();
    }
    assertThat(failures()).isEqualTo(2);
  }

  /** As in envoy 1979. */
  @Test
  void whenAnIdleConnectionClosesAsItIsReusedAGetIsSentAgainAndAPostIsNot() throws Exception {
    AtomicBoolean closing = new AtomicBoolean();
    backend.answering(request -> closing.getAndSet(false) ? null : response(200, "ok"));
    start(GUARDED);
    ask("GET /warm");
    closing.set(true);
    assertThat(ask("GET /read").status()).isEqualTo(200);
    assertThat(failures()).isZero();
    closing.set(true);
    assertThat(ask("POST /write").status()).isEqualTo(502);
    assertThat(backend.requests())
        .map(Message::target)
        .containsExactly("/warm", "/read", "/read", "/write");
  }

  @Test
  void aWriteDoesNotTakeAConnectionThatTheServerMayBeAboutToClose() throws Exception {
    backend.answering(200, "ok");
    start(GUARDED);
    statuses(2, "POST /");
    assertThat(backend.connections()).isEqualTo(1);
    clock.advance(Duration.ofMillis(1990));
    ask("POST /");
    assertThat(backend.connections()).isEqualTo(2);
  }

  @Test
  void bytesPastTheEndOfAnAnswerNeverReachTheNextCaller() throws Exception {
    backend.answering(request -> response(200, request.target()) + response(200, "stray"));
    start(GUARDED);
    assertThat(ask("GET /a").body()).isEqualTo("/a");
    assertThat(ask("GET /b").body()).isEqualTo("/b");
  }
}
