package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.testkit.Nginx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client sees of the upstream's own address and paths. OWN stands for that address. */
class RedirectMappingTest extends GatewayFixture {
  private static final String ROUTES =
      """
      routes:
        app: { path: /app/**, strip_prefix: true, preserve_host: false, to: BACKEND }
        same: { path: /same/**, strip_prefix: true, to: BACKEND }
        named: { path: /named/**, set_headers: { Host: api.inner.test }, to: BACKEND }
        files: { path: /files/**, rewrite: "/bucket/public/{**}", to: BACKEND }
        stock: { path: "/stock/{sku}", rewrite: "/v2/items/{sku}/stock", to: BACKEND }
        tenant: { path: "/t/{name}/**", rewrite: "/{**}", to: BACKEND }
        regex: { regex: "^/r/(?<v>v[12])(?<rest>/.*)$", rewrite: "/api/{v}{rest}", to: BACKEND }
        kept: { path: /kept/**, strip_prefix: true, map_redirects: false, to: BACKEND }
        spare: { path: /spare/**, enabled: false, to: BACKEND, fallback: [{ to: BACKEND, rewrite: "/basic/{**}" }] }
        root: { path: /**, host: root.test, rewrite: "/site/{**}", to: BACKEND }
        plain: { path: /**, to: BACKEND }
      """;

  private String mapped(int status, String name, String value, String line, String... fields) {
    String sent =
        value.replace("OWN", "127.0.0.1:" + backend.port()).replace("PORT", "" + backend.port());
    backend.answering(request -> response(status, "", name + ": " + sent));
    return ask(line, fields).header(name).replace("127.0.0.1:" + backend.port(), "OWN");
  }

  @Test
  void aLocationLeadsBackThroughTheRoute() throws Exception {
    start(ROUTES);
    String table =
        """
        /app/docs      http://OWN/docs/?a=/b#c        /app/docs/?a=/b#c
        /app/docs      HTTP://OWN                     /app/
        /app/docs      //OWN/x                        /app/x
        //APP;v=1/docs /login                         /app/login
        /app/docs      /../login                      /app/login
        /app/docs      /app/login                     /app/login
        /app/docs      /apple                         /app/apple
        /app/app       /app/                          /app/app/
        /app/docs      docs/                          docs/
        /app/docs      ?page=2                        ?page=2
        /app           login                          /app/login
        /app/docs      ../login                       /app/login
        /app/docs      https://sso.test/login         https://sso.test/login
        /app/docs      //sso.test/login               //sso.test/login
        /app/docs      http://OWN@sso.test/           http://OWN@sso.test/
        /app/docs      http://127.0.0.1:1/x           http://127.0.0.1:1/x
        /app/docs      myapp:/done                    myapp:/done
        /same/docs     https://shop.test/docs         https://shop.test/same/docs
        /same/docs     http://shop.test:PORT/docs/    /same/docs/
        /named/a       http://API.inner.test:80/named /named
        /named/a       https://api.inner.test/named   https://api.inner.test/named
        /files/a       /bucket/public/b/c             /files/b/c
        /files/a       /bucket/public                 /files
        /files/a       http://OWN/bucket/private/b    /bucket/private/b
        /stock/A       /v2/items/B%2F1/stock          /stock/B%2F1
        /stock/A       ../B/stock                     /stock/B
        /stock/A       /v2/items/B/price              /v2/items/B/price
        /t/a%3Bb/x     /y                             /t/a%3Bb/y
        /r/v1/a        /api/v2/b/c                    /r/v2/b/c
        /spare/a       http://OWN/basic/b             /spare/b
        /kept/a        http://OWN/login               http://OWN/login
        /x             http://OWN/y                   /y
        /x             /y                             /y
        """;

    for (String row : table.lines().toList()) {
      String[] cells = row.split(" +");
      assertThat(mapped(302, "Location", cells[1], "GET " + cells[0])).as(row).isEqualTo(cells[2]);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"//evil.test", "/\\evil.test", "/\t/evil.test", "///evil.test", "/.//evil.test"})
  void noLocationOnTheServerBecomesOneOnAnotherHost(String path) throws Exception {
    start(ROUTES);

    for (String location :
        List.of(
            mapped(302, "Location", "http://OWN" + path, "GET /x"),
            mapped(302, "Location", "/site" + path, "GET /x", "Host: root.test"),
            mapped(302, "Location", "." + path, "GET /", "Host: root.test"),
            mapped(302, "Location", "/x", "GET //t/evil.test/x"))) {
      assertThat(location.replace("\t", "").replace('\\', '/')).doesNotStartWith("//");
    }
  }

  @Test
  void refreshAndTheUrlsOfOtherStatusesAreMappedToo() throws Exception {
    start(ROUTES + "trusted_proxies: [127.0.0.1]");
    String[] proxy = {
      "X-Forwarded-Proto: https", "X-Forwarded-Host: www.test", "X-Forwarded-Prefix: /eu"
    };

    assertThat(mapped(200, "Refresh", "5; URL='http://OWN/a'", "GET /app/"))
        .isEqualTo("5; URL='/app/a'");
    assertThat(mapped(200, "Refresh", "0;url=/a", "GET /app/")).isEqualTo("0;url=/app/a");
    assertThat(mapped(200, "Refresh", "30", "GET /app/")).isEqualTo("30");
    assertThat(mapped(200, "Content-Location", "/a.json", "GET /app/a")).isEqualTo("/app/a.json");
    assertThat(mapped(201, "Location", "http://OWN/7", "POST /app/"))
        .isEqualTo("http://shop.test/app/7");
    assertThat(mapped(201, "Location", "http://OWN/7", "POST /app/", proxy))
        .isEqualTo("https://www.test/app/7");
    assertThat(mapped(302, "Location", "/eu/app/7", "GET /app/", proxy)).isEqualTo("/eu/app/7");
  }

  @ParameterizedTest
  @CsvSource({
    "/app/a, s=1; path=/admin; Secure, s=1; path=/app/admin; Secure",
    "/app/a, __Host-s=1; Path=/; Secure, __Host-s=1; Path=/; Secure",
    "/app/a, Path=/x; Path=/app, Path=/x; Path=/app",
    "/files/a, s=1; Path=/bucket/public, s=1; Path=/files",
    "/files/a, s=1; Path=/bucket, s=1; Path=/files",
    "/files/a, s=1; Path=/other, s=1; Path=/other",
    "/stock/A, s=1; Path=/v2, s=1; Path=/stock",
    "/named/a, s=1; Domain=.inner.test; HttpOnly, s=1; HttpOnly",
    "/app/a, s=1; domain=127.0.0.1, s=1",
    "/named/a, s=1; Domain=shop.test, s=1; Domain=shop.test",
    "/named/a, s=1; Domain=other.test, s=1; Domain=other.test"
  })
  void aCookieComesBackToTheServerThatSetIt(String path, String set, String shown)
      throws Exception {
    start(ROUTES);

    assertThat(mapped(200, "Set-Cookie", set, "GET " + path)).isEqualTo(shown);
  }

  @Test
  void theUpstreamIsToldThePrefixAndOnlyATrustedProxyAddsToIt() throws Exception {
    backend.answering(request -> response(200, "" + request.header("X-Forwarded-Prefix")));
    start(ROUTES);
    String claim = "X-Forwarded-Prefix: /eu/";

    assertThat(ask("GET //APP/a", claim).body()).isEqualTo("/app");
    assertThat(ask("GET /t/a,%22b/c").body()).isEqualTo("/t/a%2C%22b");
    assertThat(ask("GET /files/a", claim).body()).isEqualTo("null");

    gateway.apply(policy(ROUTES + "trusted_proxies: [127.0.0.1]"));
    assertThat(ask("GET /app/a", claim).body()).isEqualTo("/eu/app");
    assertThat(ask("GET /a", claim).body()).isEqualTo("/eu/");
  }

  @Test
  void aStoredRedirectIsTheMappedOne() throws Exception {
    start(
        "routes: { app: { path: /app/**, strip_prefix: true, to: BACKEND, fallback: [{ cache: { max_age: 1h } }] } }");
    mapped(301, "Location", "/docs/", "GET /app/docs");

    backend.answering(503, "");

    assertThat(ask("GET /app/docs").fields())
        .contains("Location: /app/docs/", "Weir-Fallback: cache");
  }

  @Test
  void anNginxBackendsRedirectLeadsWhereItDoesBehindNginxAndItsPagesAreCompressed(
      @TempDir Path folder) throws Exception {
    Files.createDirectories(folder.resolve("html/docs"));
    Files.writeString(folder.resolve("html/docs/index.html"), "text ".repeat(200));
    Nginx site =
        closing(
            new Nginx(
                folder, "server { listen 127.0.0.1:PORT; gzip on; default_type text/html; }"));
    String url = "http://127.0.0.1:" + site.port();
    Nginx proxy =
        closing(
            new Nginx(
                Files.createDirectory(folder.resolve("front")),
                "server { listen 127.0.0.1:PORT; absolute_redirect off; location /app/ { proxy_pass %s/; } }"
                    .formatted(url)));
    start(ROUTES.replace("BACKEND", "'" + url + "'"));

    assertThat(ask("GET /app/docs").header("Location"))
        .isEqualTo(askAt(proxy.port(), "GET /app/docs").header("Location"))
        .isEqualTo("/app/docs/");
    assertThat(ask("GET /same/docs").header("Location")).isEqualTo("/same/docs/");
    assertThat(ask("GET /app/docs/", "Accept-Encoding: gzip").header("Content-Encoding"))
        .isEqualTo("gzip");
  }
}
