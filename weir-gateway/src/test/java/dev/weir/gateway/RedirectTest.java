package dev.weir.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The {@code redirect} and {@code scheme} keys, and what trusted proxies say of a client. */
class RedirectTest extends GatewayFixture {
  private static final String HTTPS = "X-Forwarded-Proto: https";

  @Test
  void aRouteWithASchemeGoesFirstAndOnlyATrustedProxyCanNameIt() throws Exception {
    start(
        """
        trusted_proxies: 127.0.0.1
        routes:
          shop: { host: shop.test, path: /cart, respond: { text: cart } }
          secure: { scheme: http, redirect: "https://{host}{uri}" }
        """);
    Message moved = ask("GET /cart?a=%20", "Host: shop.test:8080");
    assertThat(moved.status()).isEqualTo(308);
    assertThat(moved.header("Location")).isEqualTo("https://shop.test/cart?a=%20");
    assertThat(ask("GET /cart", HTTPS).body()).isEqualTo("cart");
    assertThat(closing(Wire.from("127.0.0.2", port())).ask("GET /cart", HTTPS).status())
        .isEqualTo(308);
    assertThat(connect().send("GET /cart HTTP/1.0\r\n\r\n").read().status()).isEqualTo(400);
  }

  @Test
  void aRedirectDoesNotMatchARequestForItsOwnUrl() throws Exception {
    start(
        """
        trusted_proxies: 127.0.0.1
        routes:
          slash: { path: /docs, redirect: { to: "{path}/", status: 301 } }
          home: { redirect: "https://www.shop.test{uri}" }
          app: { respond: { text: app } }
        """);
    assertThat(ask("GET /a", HTTPS).header("Location")).isEqualTo("https://www.shop.test/a");
    assertThat(ask("GET /a", "Host: www.shop.test").status()).isEqualTo(308);
    assertThat(ask("GET /a\\b?c", HTTPS, "Host: WWW.shop.test:8443").body()).isEqualTo("app");
    Message slash = ask("GET /docs");
    assertThat(slash.status()).isEqualTo(301);
    assertThat(slash.header("Location")).isEqualTo("/docs/");
    assertThat(ask("GET /docs/", HTTPS, "Host: www.shop.test").body()).isEqualTo("app");
  }

  @Test
  void aParameterKeepsItsLettersAndEscapes() throws Exception {
    start("routes: { old: { regex: '/old/(?P<rest>.*)', redirect: '/new/{param:rest}' } }");
    assertThat(ask("GET /old/A%20b/c").header("Location")).isEqualTo("/new/A%20b/c");
  }

  @Test
  void theAddressComesFromTheHeaderThatThePolicyNamesAndFromNoOther() throws Exception {
    backend.answering(200, "ok");
    start(
        """
        trusted_proxies: { ips: [127.0.0.1], header: CF-Connecting-IP }
        routes: { api: { to: BACKEND, response_headers: { X-Ip: "{ip}" } } }
        """);
    String[] told = {"CF-Connecting-IP: 203.0.113.7", "X-Forwarded-For: 198.51.100.1"};
    assertThat(ask("GET /", told).header("X-Ip")).isEqualTo("203.0.113.7");
    assertThat(ask("GET /", told[1]).header("X-Ip")).isEqualTo("127.0.0.1");
    assertThat(closing(Wire.from("127.0.0.2", port())).ask("GET /", told).header("X-Ip"))
        .isEqualTo("127.0.0.2");
    assertThat(backend.requests().get(2).header("CF-Connecting-IP")).isNull();
  }

  @Test
  void forwardedIsReadFromTheRightAsFarAsItsProxiesAreTrusted() throws Exception {
    start(
        """
        trusted_proxies: { ips: [127.0.0.1, 10.0.0.0/8], header: Forwarded }
        routes: { api: { respond: { headers: { X-From: "{ip} {scheme}" } } } }
        """);
    Map.of(
            "for=198.51.100.1;proto=https, for=203.0.113.7;proto=http", "203.0.113.7 http",
            "For=\"[2001:db8::1]:4711\";proto=https, for=10.0.0.2;proto=http", "2001:db8::1 https",
            "for=198.51.100.1;x=\", for=203.0.113.7", "203.0.113.7 http",
            "for=198.51.100.1, for=unknown", "127.0.0.1 http")
        .forEach(
            (sent, seen) ->
                assertThat(ask("GET /", "Forwarded: " + sent).header("X-From")).isEqualTo(seen));
  }
}
