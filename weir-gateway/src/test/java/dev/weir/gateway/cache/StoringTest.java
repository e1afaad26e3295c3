package dev.weir.gateway.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http.HeaderList;
import dev.weir.plugin.Headers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoringTest extends CacheFixture {
  @Test
  void anAnswerComesBackWithItsAgeAndWithoutWhatBelongedToItsRequest() {
    passOld(
        "ETag: \"1\"",
        "Link: <a>",
        "Link: ",
        "Age: 7",
        "Connection: close",
        "Content-Length: 3",
        "X-RateLimit-Remaining: 4",
        "RateLimit-Policy: \"a\";q=5",
        "X-Request-Id: 1");
    clock.advance(Duration.ofSeconds(30));

    assertThat(find(get(), ANN).headers().entries())
        .containsExactly(
            Map.entry("ETag", "\"1\""),
            Map.entry("Link", "<a>"),
            Map.entry("Link", ""),
            Map.entry("Date", "Mon, 02 Mar 2026 10:00:00 GMT"),
            Map.entry("Age", "37"));
  }

  @Test
  void bodyIsCopiedInPiecesWithoutBeingConsumed() {
    CacheResponseRecorder recording = begin(get(), ANN, response(200));
    ByteBuf piece = Unpooled.wrappedBuffer("-abc".getBytes(UTF_8)).skipBytes(1);
    IntStream.range(0, 3).forEach(i -> recording.onData(piece.nioBuffer()));
    assertThat(body(get(), ANN)).isNull();
    recording.onEnd(Headers.create());

    assertThat(body(get(), ANN)).isEqualTo("abcabcabc");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Set-Cookie: id=1",
        "Cache-Control: no-store",
        "Cache-Control: public, PRIVATE",
        "Cache-Control: private=\"X-A, X-B\"",
        "Cache-Control: max-age=60,no-cache",
        "Cache-Control: max-age=60, must-revalidate, stale-if-error=60",
        "Cache-Control: proxy-revalidate",
        "Cache-Control: s-maxage=60",
        "Vary: Accept, *",
        "Content-Type: Text/Event-Stream; charset=utf-8",
        "Trailer: Digest",
        "Age: 3600",
        "Age: 99999999999999999999999"
      })
  void anAnswerThatMayNotBeReusedIsNotStoredAndEndsTheOlderOne(String field) {
    passOld();

    assertThat(begin(get(), ANN, response(200, field))).isNull();
    assertThat(body(get(), ANN)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "200,new,new",
    "204,new,new",
    "301,new,new",
    "206,old,old",
    "304,old,old",
    "429,old,old",
    "500,old,old",
    "302,,",
    "404,,",
    "410,,",
    "400,,old",
    "401,,old",
    "403,,old"
  })
  void laterStatusReplacesKeepsOrEndsAnEntry(int status, String own, String shared) {
    passOld();
    pass(get(), ANN, response(status), "new");
    assertThat(body(get(), ANN)).isEqualTo(own);

    route(SHARED);
    passOld();
    pass(get(), BOB, response(status), "new");
    assertThat(body(get(), ANN)).isEqualTo(shared);
  }

  @Test
  void oneCallersNewSessionLeavesTheSharedEntry() {
    route(SHARED);
    passOld();
    pass(get(), BOB, response(200, "Set-Cookie: bob"), "bob's");

    assertThat(body(get(), ANN)).isEqualTo("old");
  }

  @Test
  void anAnswerThatIsNoLongerPublicStopsServingOthers() {
    passOld("Cache-Control: public");
    pass(get(), ANN, response(200), "new");

    assertThat(body(get(), BOB)).isNull();
  }

  @Test
  void anotherGatewaysFallbackIsNoGoodAnswer() {
    passOld();
    pass(get(), ANN, response(200, "Weir-Fallback: respond"), "default");

    assertThat(body(get(), ANN)).isEqualTo("old");
  }

  @Test
  void getServesHeadButNeverTheOtherWayRound() {
    passOld();
    pass(request("HEAD /a"), ANN, response(200), "");
    pass(request("OPTIONS /a"), ANN, response(200), "");

    assertThat(body(get(), ANN)).isEqualTo("old");
    assertThat(body(request("HEAD /a"), ANN)).isEqualTo("old");
    assertThat(body(request("OPTIONS /a"), ANN)).isNull();
    assertThat(body(request("POST /a"), ANN)).isNull();
    assertThat(body(get("Upgrade: websocket"), ANN)).isNull();
  }

  @Test
  void callerMayRefuseStoredAnswers() {
    assertThat(begin(get("Cache-Control: no-store"), ANN, response(200))).isNull();
    passOld();

    assertThat(body(get("Cache-Control: no-cache"), ANN)).isNull();
    assertThat(body(get("Cache-Control: max-age=0"), ANN)).isEqualTo("old");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Cache-Control: max-age=5                      | X: 1                                   | 3600
          Cache-Control: max-age=5                      | Age: 600                               | 3000
          Cache-Control: max-age=5                      | Age: soon                              | 3600
          Cache-Control: max-age=5, stale-if-error=60   | X: 1                                   | 65
          Cache-Control: max-age=5, stale-if-error="60" | Age: 10                                | 55
          Cache-Control: stale-if-error=60              | Expires: Mon, 02 Mar 2026 10:00:30 GMT | 90
          Cache-Control: stale-if-error=60              | Expires: 0                             | 60
          Cache-Control: stale-if-error=99999999999     | X: 1                                   | 3600
          """)
  void anEntryLastsAsLongAsBothTheRouteAndTheUpstreamAllow(String one, String two, int seconds) {
    passOld(one, two);

    clock.advance(Duration.ofSeconds(seconds).minusMillis(1));
    assertThat(body(get(), ANN)).isEqualTo("old");
    clock.advance(Duration.ofMillis(1));
    assertThat(body(get(), ANN)).isNull();
  }

  @Test
  void bodyThatNeverEndedLeavesTheOlderEntry() {
    passOld();
    CacheResponseRecorder broken = begin(get(), ANN, response(200));
    broken.onAbort();
    finish(broken, "new");

    assertThat(body(get(), ANN)).isEqualTo("old");
  }

  @Test
  void slowAnswerDoesNotReplaceOneThatWasAskedForLater() {
    CacheResponseRecorder slow = begin(get(), ANN, response(200));
    pass(get(), ANN, response(200), "new");
    finish(slow, "old");

    assertThat(body(get(), ANN)).isEqualTo("new");
  }

  @Test
  void slowAnswerDoesNotBringBackWhatHasGoneSince() {
    CacheResponseRecorder slow = begin(get(), ANN, response(200));
    pass(get(), ANN, response(404), "");
    finish(slow, "old");

    assertThat(body(get(), ANN)).isNull();
  }

  @Test
  void anAnswerWithNoRoomForAnAgeIsNotStored() {
    passOld(
        IntStream.range(0, HeaderList.MAX_COUNT).mapToObj(i -> "X: " + i).toArray(String[]::new));

    assertThat(body(get(), ANN)).isNull();
  }
}
