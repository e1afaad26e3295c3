package dev.weir.gateway.http2;

import static dev.weir.gateway.http2.FrameWire.DATA;
import static dev.weir.gateway.http2.FrameWire.GO_AWAY;
import static dev.weir.gateway.http2.FrameWire.HEADERS;
import static dev.weir.gateway.http2.FrameWire.INITIAL_WINDOW;
import static dev.weir.gateway.http2.FrameWire.RESET;
import static dev.weir.gateway.http2.FrameWire.WINDOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http2.FrameWire.Frame;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import io.netty.handler.codec.http2.Http2Error;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an HTTP/2 request becomes for an HTTP/1 server, and what its answer becomes. */
class Http2RequestTest extends FrameFixture {
  @Test
  void aRequestAndItsAnswerCrossBetweenTheVersions() throws Exception {
    backend.answering(
        request ->
            Wire.response(201, "made", "Set-Cookie: a=1", "Set-Cookie: b=2", "Keep-Alive: max=5"));
    start(PLAIN);
    FrameWire caller = caller();
    caller.request(1, false, "POST", "/a?b=%20", "cookie: x=1", "x-key: k ", "cookie: y=2");
    Frame head = caller.data(1, true, "hi").expect(HEADERS);
    Frame body = caller.expect(DATA);

    Message sent = backend.requests().get(0);
    assertThat(sent.line()).isEqualTo("POST /a?b=%20 HTTP/1.1");
    assertThat(sent.fields()).contains("cookie: x=1; y=2", "x-key: k", "CDN-Loop: weir");
    assertThat(sent.header("Host")).isEqualTo("shop.test");
    assertThat(sent.body()).isEqualTo("hi");
    assertThat(head.status()).isEqualTo(201);
    assertThat(head.header("set-cookie")).isEqualTo("a=1 | b=2");
    assertThat(body.text()).isEqualTo("made");
    assertThat(body.ends()).isTrue();
  }

  @Test
  void anAnswerWithoutABodyIsOneFrame() throws Exception {
    backend.answering(204, "");
    start(OWN_AND_PLAIN);
    FrameWire caller = caller();
    assertThat(caller.get(1, "/").expect(HEADERS).ends()).isTrue();
    Frame head = caller.request(3, true, "HEAD", "/own").expect(HEADERS);
    assertThat(head.ends()).isTrue();
    assertThat(head.header("content-length")).isEqualTo("3");
  }

  @Test
  void interimAnswersAndTrailersCross() throws Exception {
    start(PLAIN);
    FrameWire caller = caller().request(1, false, "PUT", "/", "expect: 100-continue");
    assertThat(caller.expect(HEADERS).status()).isEqualTo(100);
    caller.data(1, false, "abc").headers(1, true, "x-sum: 1");
    Wire server = backend.accept();
    assertThat(server.read().trailers()).containsExactly("x-sum: 1");
    server.send("HTTP/1.1 103 Early\r\nLink: </a>\r\n\r\n");
    assertThat(caller.expect(HEADERS).header("link")).isEqualTo("</a>");
    server.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nz\r\n");
    assertThat(caller.expect(HEADERS).status()).isEqualTo(200);
    assertThat(caller.expect(DATA).text()).isEqualTo("z");
    server.send("0\r\nX-Sum: 2\r\nKeep-Alive: 1\r\n\r\n");
    assertThat(caller.expect(HEADERS).header("x-sum")).isEqualTo("2");
  }

  @Test
  void whatWouldReadDifferentlyAsHttp1IsRefusedAndNotForwarded() throws Exception {
    start(OWN_AND_PLAIN);
    FrameWire caller = caller();
    String[][] requests = {
      {"400", "GET /other", "/"},
      {"400", "GET", "/a b"},
      {"400", "GET", "/a\r\nX:1"},
      {"400", "GET", "http://other.test/"},
      {"400", "GET", "*"},
      {"400", "GET", "/", "x-a: 1\r\nX-B:2"},
      {"400", "GET", "/", "cookie: 1\nX-B:2"},
      {"400", "GET", "/", "host: other.test"},
      {"400", "GET", "/", "host: shop.test", "host: shop.test"},
      {"417", "GET", "/", "expect: more"},
      {"501", "CONNECT", "/"},
    };
    int id = 1;
    for (String[] one : requests) {
      caller.request(id, true, one[1], one[2], Arrays.copyOfRange(one, 3, one.length));
      // Netty finds some of these faults first, and resets the stream.
      Frame first = caller.firstOn(id);
      if (first.type() == RESET && one[0].equals("400")) {
        assertThat(first.error()).isEqualTo(Http2Error.PROTOCOL_ERROR);
      } else {
        assertThat(first.header(":status")).as("%s", List.of(one)).isEqualTo(one[0]);
      }
      id += 2;
    }
    assertThat(caller.get(id, "/own").firstOn(id).status()).isEqualTo(200);
    assertThat(backend.connections()).isZero();
  }

  @Test
  void aMalformedHeadCostsOnlyItsOwnStream() throws Exception {
    start(OWN_AND_PLAIN);
    FrameWire caller = caller();
    int id = 1;
    for (String field :
        List.of(
            "transfer-encoding: chunked",
            "connection: close",
            "te: gzip",
            "Upper: 1",
            "a b: 1",
            ":path: /again",
            ":other: 1",
            "content-length: -1",
            "content-length: 1x")) {
      caller.request(id, false, "POST", "/", field).data(id, true, "x");
      assertThat(caller.expect(RESET).error()).as(field).isEqualTo(Http2Error.PROTOCOL_ERROR);
      id += 2;
    }
    assertServes(caller, id);
    assertThat(backend.connections()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "cdGET /next"})
  void aBodyOfAnotherLengthThanDeclaredNeverEndsAtTheServer(String rest) throws Exception {
    start(PLAIN);
    FrameWire caller = caller().request(1, false, "POST", "/", "content-length: 4");
    caller.data(1, false, "ab");
    Wire server = backend.accept();
    server.readHead();
    assertThat(caller.data(1, true, rest).expect(RESET).error())
        .isEqualTo(Http2Error.PROTOCOL_ERROR);
    assertThat(server.rest()).isEqualTo("ab");
  }

  @Test
  void aHeadAfterTheEndOfItsRequestIsAStreamError() throws Exception {
    start(PLAIN);
    Frame reset = caller().get(1, "/").headers(1, false, "x-late: 1").expect(RESET);
    assertThat(reset.error()).isEqualTo(Http2Error.STREAM_CLOSED);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 5})
  void aStreamNumberThatDoesNotRiseEndsTheConnection(int id) throws Exception {
    start(OWN_AND_PLAIN);
    FrameWire caller = caller();
    assertServes(caller, 5);
    assertThat(caller.get(id, "/own").expect(GO_AWAY).error()).isEqualTo(Http2Error.PROTOCOL_ERROR);
  }

  @Test
  void aCallerThatResetsLetsGoOfTheServer() throws Exception {
    start(PLAIN);
    FrameWire caller = caller().get(1, "/");
    Wire server = backend.accept();
    server.read();
    caller.reset(1, Http2Error.CANCEL);
    assertThat(server.rest()).isEmpty();
  }

  @Test
  void aServerThatBreaksOffResetsTheStream() throws Exception {
    start(OWN_AND_PLAIN);
    FrameWire caller = caller().get(1, "/");
    try (Wire server = backend.accept()) {
      server.read();
      server.send("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart");
    }
    caller.expect(HEADERS);
    assertThat(caller.expect(DATA).ends()).isFalse();
    assertThat(caller.expect(RESET).error()).isEqualTo(Http2Error.INTERNAL_ERROR);
    assertServes(caller, 3);
  }

  @Test
  void anUploadIsStoppedOnlyAfterItsAnswerHasLeft() throws Exception {
    start(OWN_AND_PLAIN);
    FrameWire caller = caller(INITIAL_WINDOW, 0).request(1, false, "POST", "/own");
    caller.expect(HEADERS);
    clock.advance(Duration.ofSeconds(5));
    assertThat(caller.sync()).noneMatch(frame -> frame.type() == RESET);
    assertThat(caller.numbers(WINDOW, 1, 3).expect(DATA).ends()).isTrue();
    passTimeUntilInput(Duration.ofSeconds(1), caller);
    assertThat(caller.expect(RESET).error()).isEqualTo(Http2Error.NO_ERROR);
    assertThat(caller.data(1, false, "late").sync()).isEmpty();
  }
}
