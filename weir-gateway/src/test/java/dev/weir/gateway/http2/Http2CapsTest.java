package dev.weir.gateway.http2;

import static dev.weir.gateway.http2.FrameWire.ACK;
import static dev.weir.gateway.http2.FrameWire.CONTINUATION;
import static dev.weir.gateway.http2.FrameWire.DATA;
import static dev.weir.gateway.http2.FrameWire.GO_AWAY;
import static dev.weir.gateway.http2.FrameWire.HEADERS;
import static dev.weir.gateway.http2.FrameWire.INITIAL_WINDOW;
import static dev.weir.gateway.http2.FrameWire.MAX_STREAMS;
import static dev.weir.gateway.http2.FrameWire.PING;
import static dev.weir.gateway.http2.FrameWire.RESET;
import static dev.weir.gateway.http2.FrameWire.SETTINGS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http2.FrameWire.Frame;
import dev.weir.gateway.kit.Wire;
import io.netty.handler.codec.http2.Http2Error;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a caller's HTTP/2 connection may hold, and how long it may take. */
class Http2CapsTest extends FrameFixture {
  private static final int LEEWAY = 1024;

  @Test
  void oneStreamTooManyIsRefusedAndTheOthersGoOn() throws Exception {
    start("max_streams: 2\n" + OWN_AND_PLAIN);
    FrameWire caller = caller();
    assertThat(caller.expect(SETTINGS).payload()).containsExactly(0, MAX_STREAMS, 0, 0, 0, 2);
    caller.send(SETTINGS, ACK, 0, new byte[0]).get(1, "/").get(3, "/");
    Frame refusal = caller.request(5, false, "POST", "/").data(5, true, "x").expect(RESET);
    assertThat(refusal.stream()).isEqualTo(5);
    assertThat(refusal.error()).isEqualTo(Http2Error.REFUSED_STREAM);
    assertServes(caller.reset(1, Http2Error.CANCEL), 7);
  }

  @Test
  void headsPastTheirCapsGet431Or414() throws Exception {
    start("max_headers: 8KB\n" + OWN_AND_PLAIN);
    FrameWire caller = caller();
    String[] many = new String[HeaderList.MAX_COUNT + 1];
    Arrays.fill(many, "a: 1");
    String path = "/own?" + "x".repeat(RequestHead.MAX_TARGET_BYTES - 5);
    caller.get(1, "/own", "a: " + "x".repeat(8189)).get(3, "/own", "a: " + "x".repeat(8190));
    caller.get(5, "/own", "a: " + "x".repeat(100_000)).get(7, "/own", many);
    caller.get(9, path).get(11, path + "x");
    for (int status : List.of(200, 431, 431, 431, 200, 414)) {
      assertThat(caller.skipTo(HEADERS).status()).isEqualTo(status);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ping", "settings", "empty", "reset", "provoked"})
  void aFloodEndsTheConnectionJustPastItsCap(String kind) throws Exception {
    start(PLAIN);
    FrameWire caller = caller().request(1, false, "POST", "/");
    // The greeting and the ping that proves the connection alive count too.
    for (int i = 0; i < LEEWAY - 2; i++) {
      waste(kind, caller, 3 + 2 * i);
    }
    assertThat(caller.sync()).noneMatch(frame -> frame.type() == GO_AWAY);
    waste(kind, caller, 3 + 2 * LEEWAY);
    assertThat(caller.skipTo(GO_AWAY).error()).isEqualTo(Http2Error.ENHANCE_YOUR_CALM);
    assertThat(caller.wire.rest()).isEmpty();
  }

  private static void waste(String kind, FrameWire caller, int id) {
    switch (kind) {
      case "ping" -> caller.send(PING, ACK, 0, new byte[8]);
      case "settings" -> caller.settings();
      case "empty" -> caller.data(1, false, "");
      case "reset" -> caller.request(id, false, "POST", "/").reset(id, Http2Error.CANCEL);
      default -> caller.get(id, "/", "connection: close");
    }
  }

  @Test
  void aCallerThatPingsAndCancelsAsItWorksIsNoFlood() throws Exception {
    start(OWN_AND_PLAIN);
    FrameWire caller = caller();
    for (int id = 1; id < 2 * LEEWAY + 100; id += 2) {
      caller.request(id, false, "POST", "/own").skipTo(DATA);
      caller.reset(id, Http2Error.CANCEL).send(PING, 0, 0, new byte[8]);
    }
    assertServes(caller, 3 * LEEWAY + 1);
  }

  @Test
  void aHeadInEndlessSmallPiecesEndsTheConnection() throws Exception {
    start(PLAIN);
    FrameWire caller = caller().send(HEADERS, 0, 1, FrameWire.block(":method: GET"));
    for (int i = 0; i < 17; i++) {
      caller.send(CONTINUATION, 0, 1, new byte[0]);
    }
    assertThat(caller.expect(GO_AWAY).error()).isEqualTo(Http2Error.ENHANCE_YOUR_CALM);
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aCallerThatAsksAndNeverReadsIsDropped() throws Exception {
    start(
        "routes: { own: { path: /**, respond: { status: 204, headers: { X-Big: %s } } } }"
            .formatted("X".repeat(8000)));
    // The close races with reads, and a socket that it leaves open would block this writer.
    for (int i = 0; i < 12; i++) {
      FrameWire caller = caller();
      assertThatThrownBy(
              () -> {
                for (int id = 1; id < 2_000_000; id += 2) {
                  caller.get(id, "/");
                }
              })
          .isInstanceOf(UncheckedIOException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({"preface, 10", "head, 10", "idle, 1000"})
  void aConnectionThatStopsIsClosedByItsOwnTimeout(String stage, int seconds) throws Exception {
    start("timeouts: { headers: 10s, keep_alive: 1000s }\n" + OWN_AND_PLAIN);
    FrameWire caller = new FrameWire(connect().send(FrameWire.PREFACE));
    caller.expect(SETTINGS);
    if (!stage.equals("preface")) {
      assertServes(caller.settings(), 1);
    }
    if (stage.equals("head")) {
      caller.send(HEADERS, 0, 3, FrameWire.block(":method: GET"));
    }
    long before = clock.nanos();
    passTimeUntilInput(Duration.ofSeconds(seconds / 5), caller);
    assertThat(caller.expect(GO_AWAY).error()).isEqualTo(Http2Error.NO_ERROR);
    assertThat(caller.wire.rest()).isEmpty();
    assertThat(Duration.ofNanos(clock.nanos() - before).toSeconds())
        .isBetween((long) seconds, 90L * seconds);
  }

  @Test
  void aBodyThatStopsGets408() throws Exception {
    start("timeouts: { idle: 5s }\n" + PLAIN);
    FrameWire caller = caller().request(1, false, "POST", "/");
    backend.accept().readHead();
    caller.sync();
    passTimeUntilInput(Duration.ofSeconds(1), caller);
    assertThat(caller.expect(HEADERS).status()).isEqualTo(408);
  }

  @Test
  void aSilentBodyLivesWhileItsAnswerMoves() throws Exception {
    start("timeouts: { idle: 5s }\n" + PLAIN);
    FrameWire caller = caller().request(1, false, "POST", "/");
    Wire server = backend.accept();
    server.readHead();
    server.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
    caller.expect(HEADERS);
    for (int i = 0; i < 50; i++) {
      clock.advance(Duration.ofSeconds(2));
      server.send("1\r\nx\r\n");
      assertThat(caller.expect(DATA).text()).isEqualTo("x");
    }
  }

  @Test
  void aStreamWithNoWindowHoldsBackOnlyItsOwnServerAndIsTimedOut() throws Exception {
    start("timeouts: { idle: 5s }\n" + OWN_AND_PLAIN);
    FrameWire caller = caller(INITIAL_WINDOW, 3).get(1, "/");
    Wire server = backend.accept();
    server.read();
    server.send("HTTP/1.1 200 OK\r\nContent-Length: 1000000000\r\n\r\n");
    AtomicInteger megabytes = new AtomicInteger();
    CompletableFuture<?> sending =
        CompletableFuture.runAsync(
            () -> {
              while (megabytes.incrementAndGet() < 900) {
                server.send("x".repeat(1 << 20));
              }
            });
    caller.expect(HEADERS);
    assertThat(caller.expect(DATA).text()).isEqualTo("xxx");
    assertServes(caller, 3);
    passTimeUntilInput(Duration.ofSeconds(1), caller);
    assertThat(caller.expect(RESET).error()).isEqualTo(Http2Error.CANCEL);
    assertThatThrownBy(sending::join).hasCauseInstanceOf(UncheckedIOException.class);
    assertThat(megabytes).hasValueLessThan(50);
  }

  @Test
  void aConnectionTooManyGets503AndIsLetGo() throws Exception {
    start("max_connections: 1\n" + OWN_AND_PLAIN);
    assertServes(caller(), 1);
    Wire late = connect();
    FrameWire caller = FrameWire.client(late).get(1, "/own");
    assertThat(caller.expect(HEADERS).status()).isEqualTo(503);
    caller.skipTo(GO_AWAY);
  }

  @Test
  void drainingWarnsFirstAndFinishesWhatWasOnItsWay() throws Exception {
    start(OWN_AND_PLAIN);
    FrameWire caller = caller().get(1, "/");
    Wire server = backend.accept();
    server.read();
    gateway.apply(policy("listen: localhost:0\n" + OWN_AND_PLAIN));

    assertThat(caller.expect(GO_AWAY).number()).isEqualTo(Integer.MAX_VALUE);
    Frame ping = caller.expect(PING);
    assertServes(caller, 3);
    assertThat(caller.send(PING, ACK, 0, ping.payload()).expect(GO_AWAY).number()).isEqualTo(3);
    assertThat(caller.get(5, "/own").expect(RESET).error()).isEqualTo(Http2Error.REFUSED_STREAM);
    server.send(Wire.response(200, "late"));
    assertThat(caller.skipTo(DATA).text()).isEqualTo("late");
    assertThat(caller.expect(GO_AWAY).number()).isEqualTo(3);
    assertThat(caller.wire.rest()).isEmpty();
  }
}
