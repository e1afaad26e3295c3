package dev.weir.gateway.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The cache as callers meet it, through the gateway. */
class CachedAnswersTest extends GatewayFixture {
  private static final String CACHED =
      """
      routes:
        writes: { path: /**, methods: [PUT, POST], to: BACKEND }
        api: { path: /**, to: BACKEND, fallback: [{ cache: { max_age: 1h } }] }
      """;

  /** spring-cloud-gateway 3567 */
  @Test
  void curlNeverGetsAnotherUsersBodyOrCookie() throws Exception {
    startProfiles();
    assertThat(curl("/me", "Cookie: id=ann")).endsWith("profile of id=ann");
    assertThat(curl("/me/login", "Cookie: id=ann")).contains("Set-Cookie: session=ann");
    backend.close();

    assertThat(curl("/me", "Cookie: id=ann"))
        .contains("Weir-Fallback: cache")
        .endsWith("profile of id=ann");
    assertThat(curl("/me", "Cookie: id=bob")).startsWith("HTTP/1.1 50").doesNotContain("ann");
    assertThat(curl("/me", "Cookie:")).startsWith("HTTP/1.1 50").doesNotContain("ann");
    assertThat(curl("/me/login", "Cookie: id=ann")).startsWith("HTTP/1.1 50").doesNotContain("ann");
  }

  @Test
  void httpClientNeverGetsAnotherUsersBodyOrCookie() throws Exception {
    startProfiles();
    HttpClient client = HttpClient.newHttpClient();
    assertThat(fetch(client, "/me", "ann").body()).isEqualTo("profile of ann");
    assertThat(fetch(client, "/me/login", "ann").statusCode()).isEqualTo(200);
    backend.close();

    assertThat(fetch(client, "/me", "ann").body()).isEqualTo("profile of ann");
    for (String path : new String[] {"/me", "/me/login"}) {
      HttpResponse<String> other = fetch(client, path, "bob");
      assertThat(other.statusCode()).isGreaterThanOrEqualTo(502);
      assertThat(other.body() + other.headers().map()).doesNotContain("ann");
    }
  }

  @Test
  void storedAnswerHasItsAgeAndThisRequestsAllowanceUntilItIsTooOld() throws Exception {
    backend.answering(request -> Wire.response(200, "stock", "X-RateLimit-Remaining: 77"));
    start(CACHED + "limits: { all: { rate: 10/h } }");
    ask("GET /a");
    backend.answering(500, "down");
    clock.advance(Duration.ofSeconds(90));

    Message stale = ask("GET /a");
    assertThat(stale.body()).isEqualTo("stock");
    assertThat(stale.header("Age")).isEqualTo("90");
    assertThat(stale.header("X-RateLimit-Remaining")).isEqualTo("8");
    clock.advance(Duration.ofHours(1));
    assertThat(ask("GET /a").body()).isEqualTo("down");
    assertThat(metric("weir_cache_answers_total", "route=api", "result=stored")).isEqualTo(1);
    assertThat(metric("weir_cache_lookups_total", "route=api", "result=hit")).isEqualTo(1);
    assertThat(metric("weir_cache_lookups_total", "route=api", "result=miss")).isEqualTo(1);
  }

  @Test
  void headGetsTheStoredHeadersAndNoBody() throws Exception {
    backend.answering(200, "stock");
    start(CACHED);
    ask("GET /a");
    backend.answering(503, "");

    Wire wire = connect().send(Wire.request("HEAD /a"));
    assertThat(wire.readHead().header("Content-Length")).isEqualTo("5");
    assertThat(wire.ask("GET /a").body()).isEqualTo("stock");
  }

  @Test
  void behindABalancerAnEntryFollowsTheCallerAndNotTheWay() throws Exception {
    backend.answering(200, "ann's");
    start(CACHED + "trusted_proxies: [127.0.0.1, 10.0.0.0/8]");
    ask("GET /a", "X-Forwarded-For: 203.0.113.1, 10.0.0.1", "X-Request-Id: 1");
    backend.answering(500, "down");

    assertThat(ask("GET /a", "X-Forwarded-For: 203.0.113.1, 10.0.0.2", "X-Request-Id: 2").body())
        .isEqualTo("ann's");
    assertThat(ask("GET /a", "X-Forwarded-For: 203.0.113.2, 10.0.0.1").body()).isEqualTo("down");
  }

  @Test
  void writeOnAnotherRouteDropsTheEntryAndTheReadThatItOvertook() throws Exception {
    start(CACHED);
    Wire reader = connect().send(Wire.request("GET /a"));
    Wire slow = backend.accept();
    slow.read();
    backend.answering(200, "before");
    clock.advance(Duration.ofSeconds(1));
    ask("GET /a", "X-User: bob");
    ask("PUT /a", "Content-Length: 0");
    clock.advance(Duration.ofSeconds(1));
    slow.send(Wire.response(200, "before", "Connection: close"));
    assertThat(reader.read().body()).isEqualTo("before");
    backend.answering(500, "down");

    assertThat(ask("GET /a").body()).isEqualTo("down");
    assertThat(ask("GET /a", "X-User: bob").body()).isEqualTo("down");
  }

  @Test
  void chunkedBodyIsStoredUnlessItEndsInTrailers() throws Exception {
    String chunks =
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n";
    start(CACHED);
    backend.answering(request -> chunks + "\r\n");
    ask("GET /plain");
    backend.answering(request -> chunks + "Digest: 1\r\n\r\n");
    ask("GET /trailers");
    backend.answering(500, "down");

    assertThat(ask("GET /plain").body()).isEqualTo("ab");
    assertThat(ask("GET /trailers").body()).isEqualTo("down");
  }

  @Test
  void bodyThatEitherSideBreaksOffIsNotStoredAndHoldsNoRoom() throws Exception {
    start(CACHED);
    for (boolean callerLeaves : new boolean[] {true, false}) {
      Wire caller = connect().send(Wire.request("GET /a"));
      Wire server = backend.accept();
      server.read();
      server.send("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf");
      caller.readHead();
      assertThat(metric("weir_cache_bytes")).isPositive();
      (callerLeaves ? caller : server).close();

      awaitMetric(0, "weir_cache_bytes");
    }
  }

  private void startProfiles() throws Exception {
    backend.answering(
        request -> {
          String cookie = request.header("Cookie");
          String body = "profile of " + (cookie != null ? cookie : request.header("Authorization"));
          return request.line().contains("login")
              ? Wire.response(200, body, "Set-Cookie: session=ann", "Cache-Control: public")
              : Wire.response(200, body);
        });
    start(CACHED);
  }

  private String curl(String path, String field) throws Exception {
    Process curl =
        new ProcessBuilder("curl", "-qsi", "--noproxy", "*", "-m", "20", "-H", field, url(path))
            .start();
    String output = new String(curl.getInputStream().readAllBytes(), UTF_8);
    assertThat(curl.waitFor()).isZero();
    return output;
  }

  private HttpResponse<String> fetch(HttpClient client, String path, String user) throws Exception {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url(path)));
    return client.send(request.header("Authorization", user).build(), BodyHandlers.ofString());
  }

  private String url(String path) {
    return "http://127.0.0.1:" + port() + path;
  }
}
