package dev.weir.gateway.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** All clients here share one address, so only what they send tells them apart. */
class CachePrivacyTest extends HttpCacheFixture {
  @Test
  void responseToCredentialsServesOnlyThemUnlessItIsPublic() throws IOException {
    start("clients: { from: 'header:X-Org' }\n" + route("cache: true"));
    for (String name :
        List.of("Authorization", "Cookie", "X-Api-Key", "X_Auth_Token", "X-Tenant", "X-Org")) {
      respondWith(200, FRESH);
      String target = "/" + name;
      String ann = get(target, name + ": ann");
      String anonymous = get(target);
      assertThat(List.of(ann, anonymous, get(target, name + ": bob")))
          .as(name)
          .doesNotHaveDuplicates();
      assertThat(get(target, name + ": ann")).isEqualTo(ann);
      assertThat(get(target, "User-Agent: other")).isEqualTo(anonymous);

      for (String shared : List.of(PUBLIC, "Cache-Control: s-maxage=60")) {
        respondWith(200, shared);
        String other = "/" + upstreamRequests();
        assertThat(get(other, name + ": ann"))
            .isEqualTo(get(other, name + ": bob"))
            .isEqualTo(get(other));
      }
    }
  }

  @Test
  void confirmationDoesNotMakeOneClientsBodyPublic() throws IOException {
    start(route("cache: true"));
    respondWith(200, FRESH, "ETag: \"same\"");
    get("/a", "Cookie: ann");
    passSeconds(61);
    respondWith(304, PUBLIC);
    assertThat(get("/a", "Cookie: ann")).isEqualTo("v1");
    respondWith(200);
    assertThat(get("/a", "Cookie: bob")).isEqualTo("v3");
  }

  @Test
  void whatMayShapeResponseIsPartOfItsKey() throws IOException {
    start("trusted_proxies: [127.0.0.1]\n" + route("cache: true"));
    respondWith(
        200,
        PUBLIC,
        "Vary: X-Lang",
        "Content-Encoding: br",
        "Access-Control-Allow-Origin: https://a.test");
    List<String> inputs =
        List.of(
            "Host: other.test",
            "Host: shop.test:81",
            "X-Forwarded-Host: other.test",
            "X_Forwarded_Host: other.test",
            "X-Forwarded-Proto: https",
            "X-Forwarded-Scheme: http",
            "Forwarded: host=other.test",
            "X-Host: other.test",
            "X-Original-URL: /b",
            "X-HTTP-Method-Override: HEAD",
            "X-Lang: de",
            "Accept-Encoding: br",
            "Origin: https://a.test");
    List<String> bodies = new ArrayList<>(inputs.stream().map(input -> get("/a", input)).toList());
    Wire withBody = connect().send(Wire.request("GET /a", "Content-Length: 1") + "x");
    Message bypassed = withBody.read();
    assertThat(bypassed.header("Cache-Status")).isEqualTo("Weir; fwd=bypass");
    bodies.addAll(List.of(bypassed.body(), get("/a?x"), get("/a")));
    assertThat(bodies).doesNotHaveDuplicates();
    assertThat(inputs.stream().map(input -> get("/a", input)))
        .isEqualTo(bodies.subList(0, inputs.size()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cache: true", "fallback: [{ cache: { shared: true } }]"})
  void placeholderKeepsResponseForItsValue(String cache) throws IOException {
    start(route(cache + ", set_headers: { X-Who: '{header:X-Correlation-Id}' }"));
    keepsApart("X-Correlation-Id: ann", "X-Correlation-Id: bob", "X-Who");
  }

  @Test
  void publicResponseStaysWithTheHostThatPlaceholderChose() throws IOException {
    start(route("cache: true, set_headers: { Host: '{header:X-Shop}.test' }"));
    respondWith(200, PUBLIC);
    assertThat(Stream.of("a", "b", "a").map(shop -> get("/a", "X-Shop: " + shop)))
        .containsExactly("v1", "v2", "v1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cache: true", "fallback: [{ cache: { shared: true } }]"})
  void apiKeyKeepsResponseForItsClientAndNoEntryServesWithoutOne(String cache) throws IOException {
    start(
        """
        clients:
          from: api_key:X-Pin
          known: { ann: { api_keys: [ann-0123456789abcdef] }, bob: { api_keys: [bob-0123456789abcdef] }, eve: { api_keys: [eve-0123456789abcdef] } }
        """
            + route(cache + ", auth: api_key, deny: { clients: [eve] }"));
    keepsApart("X-Pin: ann-0123456789abcdef", "X-Pin: bob-0123456789abcdef", "X-Pin");
    assertThat(ask("GET /shared").status()).isEqualTo(401);
    assertThat(ask("GET /shared", "X-Pin: eve-0123456789abcdef").status()).isEqualTo(403);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "cache: true|X-Badge|[]",
        "cache: true|X-Correlation-Id|[]",
        "cache: true|X-Correlation-Id|[X-Who]",
        "fallback: [{ cache: { shared: true } }]|X-Badge|[]",
        "fallback: [{ cache: { shared: true } }]|X-Correlation-Id|[X-Who]"
      })
  void forwardAuthKeepsResponseForItsClientWhateverTheCredential(
      String cache, String header, String copied) throws IOException {
    Backend service = closing(new Backend());
    service.answering(
        request ->
            Wire.response(
                request.header(header) == null ? 401 : 200,
                "",
                "X-Who: " + request.header(header)));
    start(
        route(
            "%s, auth: { forward: '%s', copy_headers: %s }"
                .formatted(cache, service.url(), copied)));
    keepsApart(header + ": ann", header + ": bob", copied.equals("[]") ? header : "X-Who");
    assertThat(ask("GET /shared").status()).isEqualTo(401);
  }

  @Test
  void backgroundRenewalStaysWithItsAuthenticatedClient() throws IOException {
    Backend service = closing(new Backend()).answering(200, "");
    start(
        route(
            "cache: true, fallback: [{ cache: { shared: true } }], auth: { forward: '"
                + service.url()
                + "' }"));
    respondWith(200, FRESH + ", stale-while-revalidate=60");
    get("/a", "X-Badge: ann");
    passSeconds(61);
    assertThat(get("/a", "X-Badge: ann")).isEqualTo("v1");
    awaitMetric(2, "weir_cache_stores_total", "result=stored");
    backend.answering(500, "down");
    assertThat(get("/a", "X-Badge: ann")).isEqualTo("v2");
    assertThat(get("/a", "X-Badge: bob")).isEqualTo("down");
  }

  /** For the cache and the fallback alike, since the upstream is down when they are asked. */
  private void keepsApart(String ann, String bob, String identityHeader) {
    respondWith(200, FRESH);
    String own = get("/own", ann);
    respondWith(200, PUBLIC, "Vary: " + identityHeader);
    String varied = get("/varied", ann);
    respondWith(200, PUBLIC);
    String shared = get("/shared", ann);

    backend.answering(500, "down");
    assertThat(List.of(get("/own", ann), get("/own", bob))).containsExactly(own, "down");
    assertThat(List.of(get("/varied", ann), get("/varied", bob))).containsExactly(varied, "down");
    assertThat(get("/shared", bob)).isEqualTo(shared);
  }
}
