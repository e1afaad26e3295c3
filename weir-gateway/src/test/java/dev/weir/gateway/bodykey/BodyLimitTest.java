package dev.weir.gateway.bodykey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Compressed;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BodyLimitTest extends GatewayFixture {
  private static final String LOGIN =
      """
      max_buffer: 1KB
      limits: { account: { per: "body:/user", rate: 1/h } }
      routes: { login: { path: /**, to: BACKEND } }
      """;
  private static final String PADDED = "user=al&pad=" + "x".repeat(2000);

  @Test
  void eachAccountHasItsOwnCountAndItsBodyArrivesWhole() throws Exception {
    backend.answering(200, "");
    start(LOGIN);
    assertThat(post("/", "{\"user\":\"al\"}").status()).isEqualTo(200);
    assertThat(post("/", "user=AL").status()).isEqualTo(429);
    assertThat(post("/?user=al", "a=1").status()).isEqualTo(429);
    assertThat(ask("POST /?user=al").status()).isEqualTo(429);
    assertThat(chunked("user=bo").status()).isEqualTo(200);
    assertThat(backend.requests())
        .map(Message::body)
        .containsExactly("{\"user\":\"al\"}", "user=bo");
  }

  @Test
  void repeatingTheFieldEarnsNoFreshKeyEvenWhereAMissingOneIsSkipped() throws Exception {
    backend.answering(200, "");
    start(LOGIN.replace("1/h", "1/h, missing: skip"));
    assertThat(post("/", "user=a&user=al").status()).isEqualTo(200);
    assertThat(post("/", "user=b&user=al").status()).isEqualTo(429);
    assertThat(post("/", "a=1").status()).isEqualTo(200);
  }

  @Test
  void unclearBodiesShareOneCountFromEveryAddress() throws Exception {
    backend.answering(200, "");
    start(LOGIN + "trusted_proxies: [127.0.0.1]");
    assertThat(post("/", "user=a&user=al", "X-Forwarded-For: 192.0.2.1").status()).isEqualTo(200);
    assertThat(post("/", "user=b&user=al", "X-Forwarded-For: 192.0.2.2").status()).isEqualTo(429);
    assertThat(post("/", "?", "Content-Encoding: br").status()).isEqualTo(429);
    assertThat(post("/", "a=1", "X-Forwarded-For: 192.0.2.2").status()).isEqualTo(200);
  }

  @Test
  void anUnclearBodyIsRefusedWhereAMissingKeyIs() throws Exception {
    start(LOGIN.replace("1/h", "1/h, missing: refuse"));
    assertThat(post("/", "user=a&user=al").status()).isEqualTo(429);
  }

  @Test
  void anotherCharsetTypeOrCodingIsTheSameAccountAndArrivesAsItWasSent() throws Exception {
    backend.answering(200, "");
    start(LOGIN);
    String packed = Compressed.gzip("user=al");
    assertThat(post("/", packed, "Content-Encoding: gzip").status()).isEqualTo(200);
    String wide = "{\"user\":\"al\"}".replaceAll(".", "$0\0");
    assertThat(post("/", wide, "Content-Type: image/png").status()).isEqualTo(429);
    String parts = "--b\r\nContent-Disposition: form-data; name=user\r\n\r\nal\r\n--b--";
    assertThat(post("/", parts, "Content-Type: multipart/form-data; boundary=b").status())
        .isEqualTo(429);
    assertThat(backend.requests()).map(Message::body).containsExactly(packed);
  }

  @Test
  void aBodyOfManyReadsArrivesWholeWithItsKeyLast() throws Exception {
    backend.answering(200, "");
    start(LOGIN.replace("1KB", "1MB"));
    String body = "{\"pad\":\"" + "0123456789".repeat(90_000) + "\",\"user\":\"al\"}";
    assertThat(post("/", body).status()).isEqualTo(200);
    assertThat(post("/", "user=al").status()).isEqualTo(429);
    assertThat(backend.requests().get(0).body().equals(body)).isTrue();
  }

  @Test
  void aCallerThatExpectsToContinueIsToldToUnlessItsBodyIsTooLarge() throws Exception {
    backend.answering(200, "");
    start(LOGIN);
    Wire caller = connect();
    assertThat(caller.ask("POST /", "Content-Length: 7", "Expect: 100-continue").status())
        .isEqualTo(100);
    assertThat(caller.send("user=al").read().status()).isEqualTo(200);
    assertThat(caller.ask("POST /", "Content-Length: 2000", "Expect: 100-continue").status())
        .isEqualTo(413);
  }

  @Test
  void paddingPastTheBufferIsRefused() throws Exception {
    start(LOGIN);
    assertThat(post("/", PADDED).status()).isEqualTo(413);
    assertThat(chunked(PADDED).status()).isEqualTo(413);
    assertThat(post("/", Compressed.gzip(PADDED), "Content-Encoding: gzip").status())
        .isEqualTo(413);
    assertThat(backend.connections()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: shadow", "when: { path: /login }", "unless: { methods: [POST] }"})
  void aLargeBodyPassesIfNoEnforcedLimitNeedsIt(String setting) throws Exception {
    backend.answering(200, "");
    start(LOGIN.replace("1/h", "1/h, " + setting));
    assertThat(post("/", PADDED).status()).isEqualTo(200);
    assertThat(chunked(PADDED).status()).isEqualTo(200);
    assertThat(backend.requests()).map(Message::body).containsExactly(PADDED, PADDED);
  }

  @Test
  void aBodyThatWasReadForItsKeyStillReachesAFallback() throws Exception {
    backend.close();
    Backend backup = closing(new Backend()).answering(200, "");
    start(LOGIN.replace("BACKEND", "BACKEND, fallback: [{ to: '" + backup.url() + "' }]"));
    assertThat(post("/", "user=al").status()).isEqualTo(200);
    assertThat(backup.requests()).map(Message::body).containsExactly("user=al");
  }

  @Test
  void aHangUpWithinTheBodyCostsNothing() throws Exception {
    backend.answering(200, "");
    start(LOGIN);
    connect().send(Wire.request("POST /", "Content-Length: 20") + "user=al&").close();
    awaitMetric(1, "weir_requests_total", "status=499");
    assertThat(post("/", "user=al").status()).isEqualTo(200);
  }

  private Message post(String target, String body) {
    return post(target, body, "Content-Type: text/plain");
  }

  private Message post(String target, String body, String field) {
    String head = Wire.request("POST " + target, "Content-Length: " + body.length(), field);
    return connect().send(head + body).read();
  }

  private Message chunked(String body) {
    String head = Wire.request("POST /", "Transfer-Encoding: chunked");
    String size = Integer.toHexString(body.length());
    return connect().send(head + size + "\r\n" + body + "\r\n0\r\n\r\n").read();
  }
}
