package dev.weir.gateway.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HttpCacheTest extends HttpCacheFixture {
  private static final String ETAG = "ETag: \"a\"";

  @Test
  void freshResponseIsServedWithItsAgeUntilItIsStale() throws IOException {
    start(route("cache: true"));
    respondWith(200, FRESH, "Age: 10");
    assertThat(ask("GET /a").header("Cache-Status")).isEqualTo("Weir; fwd=miss; stored");
    passSeconds(49);
    Message hit = ask("GET /a");
    assertThat(hit.body()).isEqualTo("v1");
    assertThat(hit.headers("Age")).containsExactly("59");
    assertThat(hit.headers("Cache-Status")).containsExactly("Weir; hit; ttl=1");
    assertThat(connect().send(Wire.request("HEAD /a")).readHead().header("Content-Length"))
        .isEqualTo("2");
    passSeconds(1);
    assertThat(get("/a")).isEqualTo("v2");
    assertThat(metric("weir_cache_requests_total", "result=hit")).isEqualTo(2);
    assertThat(metric("weir_cache_requests_total", "result=miss")).isEqualTo(2);
    assertThat(metric("weir_cache_stores_total", "result=stored")).isEqualTo(2);
  }

  @Test
  void underADefaultTtlAnyUnusualHeaderKeepsAResponseWithItsClient() throws IOException {
    start(route("cache: { default_ttl: 5s }"));
    respondWith(200);

    assertThat(ask("GET /a", "X-Sid: alice").body()).isEqualTo("v1");
    assertThat(ask("GET /a", "X-Sid: bob").body()).isEqualTo("v2");
    assertThat(ask("GET /a", "User-Agent: one").body()).isEqualTo("v3");
    assertThat(ask("GET /a", "User-Agent: two", "Sec-Fetch-Mode: cors").body()).isEqualTo("v3");
    assertThat(ask("GET /a", "X-Sid: alice").body()).isEqualTo("v1");
  }

  @Test
  void responseIsReusedForTheTimeThatItOrTheRouteAllows() throws IOException {
    start(route("cache: { default_ttl: 5s }"));
    String table =
        """
        5|200|X-Nothing: said
        5|404|X-Nothing: said
        0|302|X-Nothing: said
        0|500|X-Nothing: said
        9|302|Cache-Control: max-age=9
        0|403|Cache-Control: max-age=9
        3|200|Cache-Control: max-age=9, s-maxage=3
        2|200|Cache-Control: note="x, max-age=9", max-age=2
        0|200|Cache-Control: max-age=0
        0|200|Cache-Control: max-age=-9
        0|200|Cache-Control: max-age=9, no-cache
        0|200|Cache-Control: max-age=9, no-store
        0|200|Cache-Control: max-age=9, private
        7|200|Date: Mon, 01 Jan 2001 00:00:00 GMT|Expires: Mon, 01 Jan 2001 00:00:07 GMT
        0|200|Expires: 0
        0|200|Age: soon
        0|200|Vary: *
        0|200|Set-Cookie: id=1
        0|200|Content-Type: text/event-stream
        """;
    for (String row : table.lines().toList()) {
      String[] cells = row.split("\\|", -1);
      respondWith(Integer.parseInt(cells[1]), Arrays.copyOfRange(cells, 2, cells.length));
      String target = "/" + upstreamRequests();
      String first = get(target);
      int seconds = 0;
      while (seconds < 20 && get(target).equals(first)) {
        passSeconds(1);
        seconds++;
      }
      assertThat(seconds).as(row).isEqualTo(Integer.parseInt(cells[0]));
    }
  }

  @Test
  void requestDirectivesNarrowOrWidenWhatServesIt() throws IOException {
    start(route("cache: true"));
    respondWith(200, FRESH, ETAG);
    assertThat(ask("GET /a", "Cache-Control: only-if-cached").status()).isEqualTo(504);
    assertThat(get("/a", "Cache-Control: no-store")).isEqualTo("v1");
    assertThat(get("/a")).isEqualTo("v2");
    assertThat(get("/a", "Cache-Control: no-cache")).isEqualTo("v3");
    passSeconds(30);
    assertThat(get("/a", "Cache-Control: max-age=31")).isEqualTo("v3");
    assertThat(get("/a", "Cache-Control: min-fresh=31")).isEqualTo("v4");
    passSeconds(70);
    assertThat(get("/a", "Cache-Control: max-stale=11, only-if-cached")).isEqualTo("v4");
    assertThat(get("/a", "Cache-Control: max-stale=9")).isEqualTo("v5");
  }

  @Test
  void conditionsAndRangesAreAnsweredFromTheStore() throws IOException {
    start(route("cache: true"));
    String modified = "Mon, 01 Jan 2001 00:00:00 GMT";
    backend.answering(
        request -> Wire.response(200, "0123456789", FRESH, ETAG, "Last-Modified: " + modified));
    get("/a");
    Message unchanged = ask("GET /a", "If-None-Match: \"x\", W/\"a\"");
    assertThat(unchanged.status()).isEqualTo(304);
    assertThat(unchanged.header("ETag")).isEqualTo("\"a\"");
    assertThat(ask("GET /a", "If-Modified-Since: " + modified).status()).isEqualTo(304);
    assertThat(ask("GET /a", "If-None-Match: \"x\"", "If-Modified-Since: " + modified).status())
        .isEqualTo(200);
    Message part = ask("GET /a", "Range: bytes=2-4", "If-Range: \"a\"");
    assertThat(part.status()).isEqualTo(206);
    assertThat(part.body()).isEqualTo("234");
    assertThat(part.header("Content-Range")).isEqualTo("bytes 2-4/10");
    assertThat(get("/a", "Range: bytes=-2")).isEqualTo("89");
    assertThat(get("/a", "Range: bytes=7-99")).isEqualTo("789");
    assertThat(get("/a", "Range: bytes=0-1,4-5")).hasSize(10);
    assertThat(get("/a", "Range: bytes=0-1", "If-Range: \"x\"")).hasSize(10);
    assertThat(ask("GET /a", "Range: bytes=10-").status()).isEqualTo(416);
    assertThat(upstreamRequests()).isEqualTo(1);
  }

  @Test
  void upstreamsConfirmationRenewsTheEntryAndTheFallbacksCopy() throws IOException {
    start(route("cache: true, fallback: [{ cache: { max_age: 100s } }]"));
    respondWith(200, FRESH, ETAG, "X-Kept: 1", "X-Changed: 1");
    get("/a");
    passSeconds(90);
    respondWith(304, "X-Changed: 2");
    Message confirmed = ask("GET /a", "If-None-Match: \"other\"");
    assertThat(lastUpstreamRequest().headers("If-None-Match")).containsExactly("\"a\"");
    assertThat(confirmed.status()).isEqualTo(200);
    assertThat(confirmed.header("Cache-Status")).isEqualTo("Weir; fwd=stale; fwd-status=304");
    for (Message response : List.of(confirmed, ask("GET /a"))) {
      assertThat(response.body()).isEqualTo("v1");
      assertThat(response.header("X-Kept")).isEqualTo("1");
      assertThat(response.headers("X-Changed")).containsExactly("2");
    }
    assertThat(upstreamRequests()).isEqualTo(2);

    passSeconds(90);
    respondWith(500, FRESH);
    Message inOutage = ask("GET /a");
    assertThat(inOutage.header("Weir-Fallback")).isEqualTo("cache");
    assertThat(inOutage.body()).isEqualTo("v1");
  }

  @Test
  void staleResponseServesWhileOneRequestRenewsIt() throws Exception {
    start(
        "clients: { from: 'header:X-Name' }\n"
            + route("cache: true, set_headers: { X-User: '{client}' }"));
    String window = "Cache-Control: public, max-age=1, stale-while-revalidate=1";
    Wire first = connect().send(Wire.request("GET /a"));
    Wire server = backend.accept();
    server.read();
    server.send(Wire.response(200, "old", window, ETAG));
    first.read();

    // Short times, so that the idle upstream connection is never closed meanwhile.
    clock.advance(Duration.ofMillis(1500));
    for (int i = 0; i < 3; i++) {
      Message stale = ask("GET /a", "X-Name: ann", "Range: bytes=0-1");
      assertThat(stale.body()).isEqualTo("ol");
      assertThat(stale.header("Cache-Status")).startsWith("Weir; hit; ttl=");
    }
    Message renewal = server.read();
    assertThat(renewal.header("If-None-Match")).isEqualTo("\"a\"");
    assertThat(renewal.header("X-User")).isEqualTo("ann");
    assertThat(renewal.header("Range")).isNull();
    server.send(Wire.response(200, "new", window));
    awaitMetric(2, "weir_cache_stores_total", "result=stored");
    assertThat(get("/a")).isEqualTo("new");
    assertThat(backend.connections()).isEqualTo(1);
    assertThat(metric("weir_requests_total")).isEqualTo(5);

    passSeconds(2);
    first.send(Wire.request("GET /a"));
    server.read();
    server.send(Wire.response(200, "newest"));
    assertThat(first.read().body()).isEqualTo("newest");
  }

  @Test
  void writeOnAnyRouteInvalidatesAndReloadDoesNot() throws IOException {
    String policy =
        """
        routes:
          read: { path: /**, methods: GET, to: BACKEND, cache: true }
          write: { path: /**, methods: POST, to: BACKEND }
        """;
    start(policy);
    respondWith(200, FRESH);
    get("/a");
    get("/b");
    gateway.apply(policy(policy + "max_cache: 32MB"));
    respondWith(400);
    ask("POST /a");
    assertThat(get("/a")).isEqualTo("v1");
    respondWith(200, FRESH, "Location: /b");
    ask("POST /a");
    assertThat(get("/a")).isEqualTo("v5");
    assertThat(get("/b")).isEqualTo("v6");
  }

  @Test
  void hitsAreLimitedButServeThroughAnOpenBreakerAndTellItNothing() throws IOException {
    start(route("cache: true, breaker: { min_calls: 4 }, limits: { all: { rate: 30/h } }"));
    respondWith(200, FRESH);
    assertThat(statuses(20, "GET /a")).containsOnly(200);
    respondWith(500);
    assertThat(statuses(4, "GET /b")).containsExactly(500, 500, 500, 503);
    assertThat(statuses(8, "GET /a")).containsExactly(200, 200, 200, 200, 200, 200, 200, 429);
  }

  @Test
  void hitNeedsNoSlotButRouteThatIsOffServesNone() throws Exception {
    String policy =
        """
        upstreams: { shop: { servers: [BACKEND], concurrency: 1 } }
        routes: { api: { to: shop, cache: true, enabled: true } }
        """;
    start(policy);
    Wire client = connect().send(Wire.request("GET /a"));
    Wire server = backend.accept();
    server.read();
    server.send(Wire.response(200, "kept", FRESH));
    client.read();
    client.send(Wire.request("GET /slow"));
    server.read();
    assertThat(get("/a")).isEqualTo("kept");
    gateway.apply(policy(policy.replace("enabled: true", "enabled: false")));
    assertThat(ask("GET /a").status()).isEqualTo(503);
    server.send(Wire.response(200, "done"));
    assertThat(client.read().body()).isEqualTo("done");
  }

  @Test
  void oneEntryServesEveryEncoding() throws IOException {
    start(route("cache: true, compress: true"));
    String text = "x".repeat(200_000);
    backend.answering(request -> Wire.response(200, text, FRESH, "Content-Type: text/plain"));
    for (String coding : List.of("gzip", "br")) {
      assertThat(ask("GET /a", "Accept-Encoding: " + coding).header("Content-Encoding"))
          .isEqualTo(coding);
    }
    assertThat(get("/a")).isEqualTo(text);
    assertThat(upstreamRequests()).isEqualTo(1);
  }

  @Test
  void purgeDropsWhatItSelects() throws IOException {
    start(
        """
        admin: { listen: 127.0.0.1:0, token: 0123456789abcdef0123456789abcdef }
        groups: { shop: { cache: true } }
        routes:
          items: { path: /items/**, to: BACKEND, group: shop }
          rest: { path: /**, to: BACKEND, group: shop }
        """);
    respondWith(200, FRESH);
    List<String> all = List.of("/items/1", "/items/1?x=1", "/items/2", "/itemsets");
    Map<String, List<String>> purges =
        Map.of(
            "", all,
            "?route=rest", all.subList(3, 4),
            "?url=/items/1", all.subList(0, 1),
            "?url=https://shop.test/items/1%3Fx=1", all.subList(1, 2),
            "?url=https://other.test/items/1", List.of(),
            "?prefix=/items", all.subList(0, 3),
            "?prefix=/items/", all.subList(0, 3),
            "?prefix=http://shop.test/&route=items", all.subList(0, 3));
    all.forEach(this::get);
    purges.forEach(
        (query, selected) -> {
          assertThat(purge(query).json().get("purged").asInt())
              .as(query)
              .isEqualTo(selected.size());
          passSeconds(1);
          assertThat(all)
              .filteredOn(target -> ask("GET " + target).header("Age") == null)
              .isEqualTo(selected);
        });
    assertThat(purge("?route=none").status()).isEqualTo(404);
    assertThat(List.of("?url=items", "?url=", "?prefix=/a%3Fb", "?path=/a"))
        .allMatch(query -> purge(query).status() == 400);
    assertThat(
            askAt(gateway.adminAddress().port(), "DELETE /api/cache", "Host: localhost").status())
        .isEqualTo(401);
  }

  private Message purge(String query) {
    return askAt(
        gateway.adminAddress().port(),
        "DELETE /api/cache" + query,
        "Host: localhost",
        "Authorization: Bearer 0123456789abcdef0123456789abcdef");
  }
}
