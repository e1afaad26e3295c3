package dev.weir.gateway.coding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest extends GatewayFixture {
  private static final String POLICY = "compress: true\n" + PLAIN;
  private static final String TEXT = Decoded.text(5000);
  private static final String JSON = "Content-Type: application/json; charset=utf-8";
  private static final String GZIP = "Accept-Encoding: gzip";
  private static final String CHUNKED = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n";

  private void serve(int status, String body, String... headers) throws IOException {
    backend.answering(request -> Wire.response(status, body, headers));
    start(POLICY);
  }

  private static String chunk(String data) {
    return Integer.toHexString(data.length()) + "\r\n" + data + "\r\n";
  }

  @ParameterizedTest
  @EnumSource
  void textIsCompressedAndItsHeadersFollow(ResponseCoding coding) throws IOException {
    serve(200, TEXT, JSON, "ETag: \"v1\"", "Vary: Origin", "Accept-Ranges: bytes");
    Message response = ask("GET /", "Accept-Encoding: " + coding.token());
    assertThat(response.header("Content-Encoding")).isEqualTo(coding.token());
    assertThat(response.header("Vary")).isEqualTo("Origin, Accept-Encoding");
    assertThat(response.header("ETag")).isEqualTo("W/\"v1\"");
    assertThat(response.header("Accept-Ranges")).isNull();
    assertThat(response.body().length()).isLessThan(TEXT.length() * 2 / 3);
    assertThat(Decoded.whole(coding, response.body())).isEqualTo(TEXT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Accept: */*",
        "Accept-Encoding: gzip;q=0",
        GZIP + "\r\nCache-Control: no-transform"
      })
  void aClientThatWantsItPlainIsStillToldThatItVaries(String header) throws IOException {
    serve(200, TEXT, JSON, "ETag: \"v1\"");
    Message response = ask("GET /", header);
    assertThat(response.body()).isEqualTo(TEXT);
    assertThat(response.header("Vary")).isEqualTo("Accept-Encoding");
    assertThat(response.header("ETag")).isEqualTo("\"v1\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Content-Type: image/png",
        "X-Type: none",
        "Content-Type: application/grpc-web+json",
        JSON + "\r\nContent-Encoding: br",
        JSON + "\r\nCache-Control: public, No-Transform",
        JSON + "\r\nContent-Digest: sha-256=:AA==:"
      })
  void otherResponsesAreUntouched(String headers) throws IOException {
    serve(200, TEXT, headers);
    Message response = ask("GET /", GZIP);
    assertThat(response.body()).isEqualTo(TEXT);
    assertThat(response.header("Vary")).isNull();
  }

  @Test
  void aSmallBodyAndARangeAreSentAsTheyAre() throws IOException {
    backend.answering(
        request ->
            request.header("Range") == null
                ? Wire.response(200, Decoded.text(1000), JSON)
                : Wire.response(206, TEXT, JSON, "Content-Range: bytes 0-4999/9000"));
    start(POLICY);
    assertThat(ask("GET /", GZIP).body()).isEqualTo(Decoded.text(1000));
    Message range = ask("GET /", GZIP, "Range: bytes=0-4999");
    assertThat(range.body()).isEqualTo(TEXT);
    assertThat(range.header("Vary")).isEqualTo("Accept-Encoding");
  }

  @Test
  void aNotModifiedResponseRepeatsTheTagThatTheClientHolds() throws IOException {
    backend.answering(request -> "HTTP/1.1 304 Not Modified\r\nETag: \"v1\"\r\n\r\n");
    start(POLICY);
    for (String tag : List.of("W/\"v1\"", "\"v1\"")) {
      Message response =
          connect().send(Wire.request("GET /", GZIP, "If-None-Match: " + tag)).readHead();
      assertThat(response.header("ETag")).isEqualTo(tag);
      assertThat(response.header("Vary")).isEqualTo("Accept-Encoding");
      assertThat(response.header("Content-Encoding")).isNull();
    }
  }

  @Test
  void headHasTheHeadersOfGetAndKeepsNoCompressor() throws IOException {
    backend.answering(request -> "HTTP/1.1 200 OK\r\n" + JSON + "\r\nContent-Length: 5000\r\n\r\n");
    startWithRoomForTwoCompressors();
    Wire client = connect();
    for (int i = 0; i < 5; i++) {
      Message response = client.send(Wire.request("HEAD /", GZIP)).readHead();
      assertThat(response.status()).isEqualTo(200);
      assertThat(response.header("Content-Encoding")).isEqualTo("gzip");
      assertThat(response.header("Content-Length")).isNull();
    }
  }

  @Test
  void theNearestLevelDecidesAndWeirsOwnResponsesAreCompressedToo() throws IOException {
    backend.answering(request -> Wire.response(200, TEXT, JSON));
    start(
        """
        compress: true
        groups: { plain: { compress: false, to: BACKEND } }
        routes:
          a: { path: /a, group: plain }
          b: { path: /b, group: plain, compress: true }
          c: { path: /c, respond: { status: 200, text: %s } }
        """
            .formatted(TEXT));
    assertThat(ask("GET /a", GZIP).body()).isEqualTo(TEXT);
    assertThat(Decoded.whole(ResponseCoding.GZIP, ask("GET /b", GZIP).body())).isEqualTo(TEXT);
    assertThat(Decoded.whole(ResponseCoding.GZIP, ask("GET /c", GZIP).body())).isEqualTo(TEXT);
  }

  @Test
  void costsAndTheCacheSeeThePlainBody() throws IOException {
    String body = "{\"text\":\"" + Decoded.text(400_000) + "\",\"used\":60}";
    backend.answering(request -> Wire.response(200, body, JSON));
    start(
        """
        routes:
          api:
            path: /**
            to: BACKEND
            compress: true
            fallback: [{ cache: { max_age: 1h, shared: true } }]
            limits: { tokens: { rate: 100/h, cost: { reserve: 1, settle: "json:/used" } } }
        """);
    assertThat(ask("GET /", GZIP).header("Content-Encoding")).isEqualTo("gzip");
    backend.answering(503, "");
    assertThat(ask("GET /").body()).isEqualTo(body);
    assertThat(Decoded.whole(ResponseCoding.BROTLI, ask("GET /", "Accept-Encoding: br").body()))
        .isEqualTo(body);
    backend.answering(request -> Wire.response(200, body, JSON));
    assertThat(statuses(2, "GET /", GZIP)).containsExactly(200, 429);
  }

  @Test
  void oneCachedResponseServesEveryCodingAndItsWeakTag() throws IOException {
    String body = Decoded.text(400_000);
    backend.answering(
        request ->
            Wire.response(200, body, JSON, "ETag: \"v1\"", "Cache-Control: public, max-age=60"));
    start("routes: { api: { path: /**, to: BACKEND, compress: true, cache: true } }");
    for (ResponseCoding coding : ResponseCoding.values()) {
      Message response = ask("GET /", "Accept-Encoding: " + coding.token());
      assertThat(Decoded.whole(coding, response.body())).isEqualTo(body);
    }
    assertThat(ask("GET /").body()).isEqualTo(body);
    Message unchanged =
        connect().send(Wire.request("GET /", GZIP, "If-None-Match: W/\"v1\"")).readHead();
    assertThat(unchanged.status()).isEqualTo(304);
    assertThat(unchanged.header("ETag")).isEqualTo("W/\"v1\"");
    assertThat(backend.requests()).hasSize(1);
  }

  @Test
  void aWebSocketPassesAsItIs() throws Exception {
    start(POLICY);
    String[] upgrade = {"Connection: Upgrade", "Upgrade: websocket", GZIP};
    Wire client = connect().send(Wire.request("GET /", upgrade));
    backend
        .accept()
        .send(
            "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                + JSON
                + "\r\n\r\n"
                + TEXT);
    assertThat(client.readHead().header("Content-Encoding")).isNull();
    assertThat(client.take(TEXT.length())).isEqualTo(TEXT);
  }

  @Test
  void noPartOfAStreamWaitsForTheNext() throws Exception {
    start(POLICY);
    Wire client = connect().send(Wire.request("GET /", GZIP));
    Wire server = backend.accept();
    server.readHead();
    server.send(CHUNKED + "Content-Type: application/x-ndjson\r\n\r\n" + chunk("{}\n"));
    client.readHead();
    assertThat(Decoded.start(ResponseCoding.GZIP, client.chunk(), 3)).isEqualTo("{}\n");

    Wire events = connect().send(Wire.request("GET /", GZIP));
    backend
        .accept()
        .send(CHUNKED + "Content-Type: text/event-stream\r\n\r\n" + chunk("data: 1\n\n"));
    assertThat(events.readHead().header("Content-Encoding")).isNull();
    assertThat(events.chunk()).isEqualTo("data: 1\n\n");
  }

  @Test
  void aHugeBodyArrivesWholeOnBothProtocols() throws Exception {
    String huge = TEXT.repeat(1500);
    serve(200, huge, JSON);
    String body = ask("GET /", "Accept-Encoding: zstd").body();
    assertThat(Decoded.whole(ResponseCoding.ZSTD, body).equals(huge)).isTrue();
    Process curl =
        new ProcessBuilder(
                "curl",
                "-q",
                "-sm20",
                "--noproxy",
                "*",
                "--http2-prior-knowledge",
                "-H",
                GZIP,
                "http://127.0.0.1:" + port())
            .start();
    body = new String(curl.getInputStream().readAllBytes(), ISO_8859_1);
    assertThat(Decoded.whole(ResponseCoding.GZIP, body).equals(huge)).isTrue();
  }

  @Test
  void aClientThatHoldsManyCompressorsGetsNoMoreUntilItLetsGo() throws Exception {
    startWithRoomForTwoCompressors();
    List<Wire> holders = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      holders.add(connect());
      assertThat(openStream(holders.get(i))).isEqualTo("gzip");
    }
    assertThat(openStream(connect())).isNull();
    assertThat(openStream(closing(Wire.from("127.0.0.2", port())))).isEqualTo("gzip");
    holders.forEach(Wire::close);
    awaitMetric(2, "weir_requests_total", "outcome=cancelled");
    assertThat(openStream(connect())).isEqualTo("gzip");
  }

  @Test
  void gzipIsPreferredWhileCompressorsAreScarce() throws Exception {
    start(POLICY, 8L * 3 * ResponseCoding.BROTLI.nativeBytes());
    assertThat(openStream(connect(), "Accept-Encoding: gzip, br")).isEqualTo("br");
    assertThat(openStream(connect(), "Accept-Encoding: gzip, br")).isEqualTo("gzip");
  }

  private String openStream(Wire client) throws InterruptedException {
    return openStream(client, GZIP);
  }

  /** The coding of a response that does not end. */
  private String openStream(Wire client, String accepted) throws InterruptedException {
    client.send(Wire.request("GET /", accepted));
    backend.accept().send(CHUNKED + JSON + "\r\n\r\n" + chunk("["));
    return client.readHead().header("Content-Encoding");
  }

  /** And for as many again, from addresses that hold little. */
  private void startWithRoomForTwoCompressors() throws IOException {
    start(POLICY, 8L * 4 * ResponseCoding.GZIP.nativeBytes());
  }

  private void start(String policy, long memory) throws IOException {
    gateway =
        closing(
            Gateway.start(policy(policy), clock, null, new ResourceLimits(memory, 1L << 30, 1000)));
  }
}
