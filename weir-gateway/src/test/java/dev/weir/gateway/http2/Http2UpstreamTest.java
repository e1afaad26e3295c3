package dev.weir.gateway.http2;

import static dev.weir.gateway.http2.FrameWire.ACK;
import static dev.weir.gateway.http2.FrameWire.GO_AWAY;
import static dev.weir.gateway.http2.FrameWire.HEADERS;
import static dev.weir.gateway.http2.FrameWire.RESET;
import static dev.weir.gateway.http2.FrameWire.SETTINGS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http2.FrameWire.Frame;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import io.netty.handler.codec.http2.Http2Error;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP/1 callers before a server that speaks HTTP/2 frame by frame. */
class Http2UpstreamTest extends FrameFixture {
  private Wire caller;
  private FrameWire server;

  @BeforeEach
  void startWithOneRequestAtTheServer() throws Exception {
    start(
        """
        upstreams: { two: { servers: [BACKEND], protocol: http2, timeouts: { response: 1h } } }
        timeouts: { keep_alive: 1h }
        routes: { api: { path: /**, to: two } }
        """);
    caller = connect().send(Wire.request("GET /a?b", "X-Mixed: Case"));
    server = FrameWire.server(backend.accept());
    Frame head = server.expect(HEADERS);
    assertThat(head.ends()).isTrue();
    assertThat(head.header(":path")).isEqualTo("/a?b");
    assertThat(head.header(":authority")).isEqualTo("shop.test");
    assertThat(head.header("x-mixed")).isEqualTo("Case");
  }

  private void answerTheFirst() {
    server.headers(1, true, ":status: 204");
    assertThat(caller.readHead().status()).isEqualTo(204);
  }

  private void assertAnsweredBy(FrameWire other, Wire asker) {
    other.headers(other.skipTo(HEADERS).stream(), true, ":status: 204");
    assertThat(asker.readHead().status()).isEqualTo(204);
  }

  @Test
  void requestsShareTheConnectionAndAnswersComeInAnyOrder() {
    assertAnsweredBy(server, connect().send(Wire.request("GET /second")));
    server.headers(1, false, ":status: 103").headers(1, false, ":status: 200");
    server.data(1, false, "body").headers(1, true, "x-sum: 1");
    assertThat(caller.readHead().status()).isEqualTo(103);
    Message answer = caller.read();
    assertThat(answer.body()).isEqualTo("body");
    assertThat(answer.trailers()).containsExactly("x-sum: 1");
    assertThat(backend.connections()).isEqualTo(1);
  }

  @Test
  void aRequestPastTheLastStreamOfAGoAwayIsSentAgain() throws Exception {
    server.numbers(GO_AWAY, 0, 0, 0);
    assertAnsweredBy(FrameWire.server(backend.accept()), caller);
    server.skipTo(GO_AWAY);
  }

  @Test
  void aWriteThatWasRefusedIsSentAgain() throws Exception {
    answerTheFirst();
    caller.send(Wire.request("DELETE /"));
    server.reset(server.expect(HEADERS).stream(), Http2Error.REFUSED_STREAM);
    assertAnsweredBy(server, caller);
  }

  @Test
  void aWriteThatMeetsTheCloseOfAnIdleConnectionIsSentAgainWithItsBody() throws Exception {
    answerTheFirst();
    caller.send(Wire.request("POST /", "Content-Length: 5") + "order");
    server.skipTo(FrameWire.DATA);

    server.numbers(GO_AWAY, 0, 1, 0);

    FrameWire next = FrameWire.server(backend.accept());
    assertThat(next.skipTo(FrameWire.DATA).text()).isEqualTo("order");
    next.headers(1, true, ":status: 204");
    assertThat(caller.readHead().status()).isEqualTo(204);
  }

  @Test
  void aWriteThatWasResetIsNotSentAgain() {
    Log log = closing(new Log());
    answerTheFirst();
    caller.send(Wire.request("POST /"));
    server.reset(server.expect(HEADERS).stream(), Http2Error.INTERNAL_ERROR);
    assertThat(caller.read().status()).isEqualTo(502);
    assertThat(server.sync()).noneMatch(frame -> frame.type() == HEADERS);
    assertThat(log.lines("reset the HTTP/2 stream with INTERNAL_ERROR")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ":status: 2x0",
        ":status: 101",
        ":status: 103",
        "x-only: 1",
        ":status: 200|x-a: 1\r\nX-B:2",
        ":status: 200|content-length: 5"
      })
  void anInvalidAnswerIs502(String fields) {
    answerTheFirst();
    caller.send(Wire.request("POST /"));
    server.headers(server.expect(HEADERS).stream(), true, fields.split("\\|"));
    assertThat(caller.read().status()).isEqualTo(502);
  }

  @Test
  void anEarlyAnswerSurvivesTheResetThatStopsTheUpload() {
    answerTheFirst();
    caller.send(Wire.request("POST /", "Content-Length: 9") + "part");
    int id = server.expect(HEADERS).stream();
    server.headers(id, false, ":status: 403").data(id, true, "no").reset(id, Http2Error.NO_ERROR);
    assertThat(caller.read().body()).isEqualTo("no");
  }

  @Test
  void aCallerThatLeavesCancelsItsStream() {
    caller.close();
    assertThat(server.expect(RESET).error()).isEqualTo(Http2Error.CANCEL);
  }

  @Test
  void anIdleConnectionIsClosed() {
    answerTheFirst();
    server.sync();
    long before = clock.nanos();
    passTimeUntilInput(Duration.ofSeconds(10), server);
    server.expect(GO_AWAY);
    assertThat(Duration.ofNanos(clock.nanos() - before).toSeconds()).isGreaterThanOrEqualTo(60);
  }

  @Test
  void aSlowServerThatAnswersTheProbeKeepsItsConnection() {
    Wire second = connect().send(Wire.request("GET /slow"));
    server.expect(HEADERS);
    clock.advance(Duration.ofMillis(1500));
    assertThat(server.expect(SETTINGS).flags()).isZero();
    server.send(SETTINGS, ACK, 0, new byte[0]).sync();
    clock.advance(Duration.ofSeconds(40));
    assertAnsweredBy(server, connect().send(Wire.request("GET /third")));
    server.headers(3, true, ":status: 204");
    assertThat(second.readHead().status()).isEqualTo(204);
  }

  @Test
  void aSilentConnectionIsGivenUp() throws Exception {
    answerTheFirst();
    caller.send(Wire.request("POST /"));
    server.expect(HEADERS);
    passTimeUntil(Duration.ofSeconds(3), caller::hasInput);
    assertThat(caller.read().status()).isEqualTo(502);
    caller.send(Wire.request("GET /"));
    assertAnsweredBy(FrameWire.server(backend.accept()), caller);
  }
}
