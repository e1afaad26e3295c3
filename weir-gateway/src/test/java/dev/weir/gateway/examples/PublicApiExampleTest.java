package dev.weir.gateway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.clients.Issuer;
import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublicApiExampleTest extends ExampleFixture {
  private static final String KEY = "X-Api-Key: acme-0123456789abcdef";

  private Authority authority;
  private String token;

  @BeforeEach
  void serve(@TempDir Path folder) throws Exception {
    authority = new Authority(folder);
    Authority.Leaf leaf = authority.issue("shop.test");
    Issuer issuer = closing(new Issuer());
    issuer.publish(Issuer.RSA);
    token =
        "Authorization: Bearer "
            + Issuer.RSA.sign(
                "{'iss':'https://login.example','aud':'api','exp':4000000000,'sub':'al'}");
    backend.answering(
        request ->
            Wire.response(
                200,
                String.valueOf(request.header("X-Client")),
                "Cache-Control: public, max-age=60"));
    run(
        "public-api.yaml",
        Map.of(
            "TLS_LISTEN", "localhost:0",
            "CERT", leaf.cert().toString(),
            "KEY", leaf.key().toString(),
            "JWKS_URL", issuer.url(),
            "ACME_KEY", "acme-0123456789abcdef",
            "API_URL", backend.url()));
  }

  @Test
  void plainHttpIsOnlyRedirected() {
    assertThat(ask("GET /v1/orders?a=1", KEY).header("Location"))
        .isEqualTo("https://shop.test/v1/orders?a=1");
    assertThat(backend.requests()).isEmpty();
  }

  @Test
  void ordersNeedTheProPlanAndNameTheirClient() throws IOException {
    assertThat(secure("GET /v1/orders").status()).isEqualTo(401);
    assertThat(secure("GET /v1/orders", token).status()).isEqualTo(403);
    assertThat(secure("GET /v1/orders", KEY, "X-Client: other").body()).isEqualTo("acme");
  }

  @Test
  void theCatalogIsCachedWithinEachPlanAndOutlastsAnOutage() throws IOException {
    for (int i = 0; i < 5; i++) {
      assertThat(secure("GET /v1/catalog", token, "X-Client: acme").body()).isEqualTo("null");
    }
    assertThat(secure("GET /v1/catalog", token).status()).isEqualTo(429);
    assertThat(secure("GET /v1/catalog", KEY).header("Cache-Status")).contains("hit");
    assertThat(secure("GET /v1/catalog").status()).isEqualTo(401);
    assertThat(backend.requests()).hasSize(1);

    backend.answering(503, "down");
    clock.advance(Duration.ofMinutes(5));
    assertThat(secure("GET /v1/catalog", KEY).header("Weir-Fallback")).isEqualTo("cache");
    assertThat(secure("GET /v1/orders", KEY).body()).contains("Orders are paused");
  }

  private Message secure(String line, String... headers) throws IOException {
    int port = gateway.addresses().get(1).port();
    try (Wire wire =
        new Wire(
            authority
                .trusting()
                .getSocketFactory()
                .createSocket(InetAddress.getLoopbackAddress(), port))) {
      return wire.ask(line, headers);
    }
  }
}
