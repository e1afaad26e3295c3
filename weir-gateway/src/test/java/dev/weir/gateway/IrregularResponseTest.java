package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Nginx;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Responses that break HTTP's rules. */
class IrregularResponseTest extends GatewayFixture {
  private static final String OK = "HTTP/1.1 200 OK\r\n";
  private static final String CHUNKED = "Transfer-Encoding: chunked\r\n";
  private static final String FIVE = "Content-Length: 5\r\n";
  private static final String CHUNKS = "\r\n5\r\nhello\r\n0\r\n\r\n";

  /** Those that every version of nginx relays. */
  static Stream<String> irregularChunks() {
    return Stream.of(
            "2 \r\nhe\r\n3\t \r\nllo\r\n0  \r\n\r\n",
            "2\nhe\n3\nllo\n0\n\n",
            "5 ;a=b/c\r\nhello\r\n0\r\n\r\n")
        .map(body -> OK + CHUNKED + "\r\n" + body);
  }

  static Stream<String> unambiguous() {
    return Stream.concat(
        irregularChunks(),
        Stream.of(
            OK + FIVE + FIVE + "\r\nhello",
            OK + "Content-Length: 5, 5\r\n\r\nhello",
            OK + "Transfer-Encoding: identity\r\n" + FIVE + "\r\nhello",
            OK + CHUNKED + CHUNKED + CHUNKS,
            OK + CHUNKED + "Content-Length: 3\r\n" + CHUNKS,
            "HTTP/1.0 200 OK\r\nConnection: keep-alive\r\n"
                + CHUNKED
                + "Content-Length: 3\r\n"
                + CHUNKS,
            OK + "X/Y(z): 1\r\nX-Odd: a\1b\r\n" + FIVE + "\r\nhello"));
  }

  @ParameterizedTest
  @MethodSource("unambiguous")
  void whatHasOneReadingIsRelayedInRegularFormAndEndsItsConnection(String irregular)
      throws Exception {
    start(PLAIN);
    Wire client = connect();

    for (int pieceBytes : List.of(irregular.length(), 1)) {
      client.send(request("GET /"));
      Wire server = backend.accept();
      server.read();
      for (int at = 0; at < irregular.length(); at += pieceBytes) {
        server.send(irregular.substring(at, at + pieceBytes));
      }

      Message relayed = client.read();
      assertThat(relayed.body()).isEqualTo("hello");
      assertThat(relayed.fields())
          .allMatch(field -> field.matches("[\\w-]+: [ -~]+"))
          .filteredOn(field -> field.matches("(Content-Length|Transfer-Encoding).*"))
          .singleElement()
          .isIn(FIVE.trim(), CHUNKED.trim());
      assertThat(server.rest()).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("irregularChunks")
  void nginxReadsTheSameChunks(String irregular, @TempDir Path folder) throws Exception {
    backend.answering(request -> irregular);
    String proxy = "server { listen 127.0.0.1:PORT; location / { proxy_pass %s; } }";
    Nginx nginx = closing(new Nginx(folder, proxy.formatted(backend.url())));

    assertThat(askAt(nginx.port(), "GET /").body()).isEqualTo("hello");
  }

  @Test
  void anIdentityBodyWithNoLengthEndsWithItsConnection() throws Exception {
    start(PLAIN);
    Wire client = connect().send(request("GET /"));
    Wire server = backend.accept();
    server.read();

    server.send(OK + "Transfer-Encoding: identity\r\n\r\nhello").close();

    assertThat(client.read().body()).isEqualTo("hello");
  }

  @Test
  void regularChunksKeepTheirConnectionAndDataThatLooksLikeFramingIsLeftAlone() throws Exception {
    backend.answering(request -> OK + CHUNKED + "\r\n6\r\n\n5 \r\n\n\r\n0\r\nX-Sum: 1\r\n\r\n");
    start(PLAIN);

    assertThat(ask("GET /").body()).isEqualTo("\n5 \r\n\n");
    assertThat(ask("GET /").trailers()).containsExactly("X-Sum: 1");
    assertThat(backend.connections()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "5 5\r\nhello\r\n",
        " 5\r\nhello\r\n",
        "5;\rx\r\nhello\r\n",
        "4\r\nhello\r\n",
        "100000005\r\nhello\r\n"
      })
  void aChunkThatIsInDoubtBreaksTheResponseAndIsLogged(String chunk) throws Exception {
    backend.answering(request -> OK + CHUNKED + "\r\n" + chunk + "0\r\n\r\n");
    start(PLAIN);
    Log log = closing(new Log());

    assertThatThrownBy(() -> ask("GET /")).isInstanceOf(UncheckedIOException.class);
    assertThat(log.lines("invalid chunk")).hasSize(1);
  }

  @Test
  void aClientsRequestGetsNoSuchLeniency() throws Exception {
    backend.answering(200, "ok");
    start(PLAIN);

    for (String rest :
        List.of(
            CHUNKED + "\r\n5 \r\nhello\r\n0\r\n\r\n",
            FIVE + FIVE + "\r\nhello",
            CHUNKED + FIVE + CHUNKS,
            "Transfer-Encoding: identity\r\n\r\n",
            "X-Odd: a\1b\r\n\r\n")) {
      assertThat(connect().send("POST / HTTP/1.1\r\nHost: a\r\n" + rest).read().status())
          .isEqualTo(400);
    }
  }

  @Test
  void eachCauseOfA502IsLoggedOnceAMinuteWithoutTheServersText() throws Exception {
    start(PLAIN);
    Log log = closing(new Log());
    Map<String, String> causes =
        Map.of(
            "not valid HTTP/1", "SECRET\r\n\r\n",
            "Content-Length that is not one number", OK + FIVE + "Content-Length: SECRET\r\n\r\n",
            "Transfer-Encoding other than chunked", OK + "Transfer-Encoding: SECRET\r\n\r\n",
            "no colon", OK + "SECRET\r\n\r\n",
            "over 256 headers", OK + "a: SECRET\r\n".repeat(300) + "\r\n",
            "not asked for", "HTTP/1.1 101 SECRET\r\nUpgrade: other\r\n\r\n");

    causes.forEach(
        (cause, response) -> {
          backend.answering(request -> response);
          assertThat(statuses(3, "GET /")).containsOnly(502);
          assertThat(log.lines(cause)).as(cause).hasSize(1);
        });
    backend.answering(request -> null);
    statuses(2, "GET /");
    clock.advance(Duration.ofSeconds(61));
    statuses(2, "GET /");

    assertThat(log.lines("without a response")).hasSize(2);
    assertThat(log.lines("SECRET")).isEmpty();
  }

  @Test
  void a504NamesItsTimeoutInTheLog() throws Exception {
    start(PLAIN);
    Log log = closing(new Log());
    Wire client = connect().send(request("GET /"));
    backend.accept().read();

    clock.advance(Duration.ofSeconds(31));

    assertThat(client.read().status()).isEqualTo(504);
    assertThat(log.lines("did not respond within timeouts.response")).hasSize(1);
  }
}
