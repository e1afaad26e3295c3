package dev.weir.gateway.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Program;
import dev.weir.gateway.kit.TransportFixture;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a caller's TLS connection starts and ends. */
class TlsConnectionTest extends TransportFixture {
  private static final String START_OF_HELLO = "\u0016\u0003\u0001";

  private Authority authority;
  private String secure;

  @BeforeEach
  void issue(@TempDir Path folder) {
    authority = new Authority(folder);
    secure = Callers.listen(authority.intermediate().issue("127.0.0.1").yaml()) + PLAIN;
  }

  private Wire connectSecurely() {
    return closing(Callers.connect(authority.trusting(), port(), null));
  }

  private String url() {
    return "https://127.0.0.1:" + port() + "/";
  }

  @Test
  void largeBodiesPassBothWaysAndTheUpstreamLearnsOfHttps() throws Exception {
    backend.answering(request -> Wire.response(200, request.body()));
    start(secure);
    String body = "0123456789".repeat(100_000);

    HttpResponse<String> answer =
        HttpClient.newBuilder()
            .sslContext(authority.trusting())
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(
                HttpRequest.newBuilder(URI.create(url()))
                    .POST(HttpRequest.BodyPublishers.ofString(body))
                    .build(),
                HttpResponse.BodyHandlers.ofString());

    assertThat(answer.body()).isEqualTo(body);
    assertThat(backend.requests().get(0).header("X-Forwarded-Proto")).isEqualTo("https");
  }

  @Test
  void plainHttpIsToldOfItsMistakeAndNotRouted() throws IOException {
    start(secure);

    Message answer = ask("GET /");

    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.body()).contains("Use https://");
    assertThat(backend.connections()).isZero();
  }

  /** OpenSSL's client fails if the connection ends without TLS's goodbye. */
  private CompletableFuture<Program> askUntilClose() {
    String client =
        "printf 'GET / HTTP/1.0\\r\\n\\r\\n' | openssl s_client -quiet -connect 127.0.0.1:";
    return CompletableFuture.supplyAsync(() -> Program.run(List.of("sh", "-c", client + port())));
  }

  @Test
  void aBodyThatEndsWithItsConnectionEndsInOrderOnlyIfItIsWhole() throws Exception {
    start(secure);
    String part = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n";

    CompletableFuture<Program> whole = askUntilClose();
    Wire server = backend.accept();
    server.read();
    server.send(part + "0\r\n\r\n");
    assertThat(whole.get().output()).contains("\r\n\r\nhello");
    assertThat(whole.get().exit()).isZero();

    CompletableFuture<Program> broken = askUntilClose();
    server.read();
    server.send(part).close();
    assertThat(broken.get().exit()).isNotZero();
  }

  @Test
  void aCallerWhoIsStillSendingReadsItsRefusal() throws IOException {
    start(secure + "max_body: 1KB");
    // Some of these have further records in the read that brings the head.
    for (int i = 0; i < 8; i++) {
      Wire caller = connectSecurely();
      caller.send(Wire.request("POST /", "Content-Length: 8000000"));
      for (int part = 0; part < 20; part++) {
        caller.send("x");
      }
      caller.send("x".repeat(4_000_000));

      assertThat(caller.read().status()).isEqualTo(413);
      assertThat(caller.rest()).isEmpty();
    }
  }

  @Test
  void aCallersGoodbyeClosesTheConnection() throws IOException {
    start(secure);
    Wire caller = connectSecurely();

    caller.socket().shutdownOutput();

    assertThat(caller.rest()).isEmpty();
  }

  @Test
  void ofAllFaultsOfTlsOnlyAFailedHandshakeIsLogged() throws IOException {
    backend.answering(200, "ok");
    start(secure);
    Log log = closing(new Log());

    assertThat(Program.curl(url()).output()).contains("certificate");
    connect().send(START_OF_HELLO + "\0\4\1\0\0\0").rest();
    Wire raw = connect();
    Wire layered =
        new Wire(authority.trusting().getSocketFactory().createSocket(raw.socket(), "a", 1, false));
    assertThat(layered.ask("GET /").status()).isEqualTo(200);
    String damaged = "\u0017\u0003\u0003\0 " + "x".repeat(32);
    // The first is answered with a fatal alert, on which a real client would close.
    raw.send(damaged).take(1);
    raw.send(damaged).rest();

    assertThat(connectSecurely().ask("GET /").status()).isEqualTo(200);
    assertThat(log.lines(""))
        .satisfiesExactly(
            line -> assertThat(line).contains("INFO", "does not accept the certificate"),
            line -> assertThat(line).contains("INFO", "handshake was not valid"));
  }

  @Test
  void aStalledHandshakeEndsWithTheTimeForHeaders() throws IOException {
    start(secure);
    CompletableFuture<String> stalled =
        CompletableFuture.supplyAsync(connect().send(START_OF_HELLO)::rest);
    CompletableFuture<String> silent = CompletableFuture.supplyAsync(connect()::rest);

    passTimeUntil(Duration.ofSeconds(5), () -> stalled.isDone() && silent.isDone());

    assertThat(silent.join()).isEmpty();
  }

  @Test
  void aConnectionCountsAgainstTheCapBeforeItsHandshake() throws IOException {
    backend.answering(200, "ok");
    start(secure + "max_connections: 1");
    Wire first = connect().send(START_OF_HELLO);

    assertThat(Program.curl("-k", "--http2", url()).output()).contains("503");
    assertThat(Program.curl("-k", "--http1.1", url()).output()).contains("503");

    first.close();
    Await.until("there is room", () -> Program.curl("-k", url()).output().equals("ok"));
  }
}
