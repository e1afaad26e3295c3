package dev.weir.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.loader.PolicyLoader;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HiddenAddressesTest extends GatewayFixture {
  private static final String POLICY =
      """
      store: { redis: "${REDIS}" }
      tracing: { otlp: "${OTLP}", sample: 100% }
      jwt: { jwks: "${JWKS}", issuer: any, audience: any }
      clients:
        from: "claim:sub"
        sql: { url: "${SQL}", query: SELECT 1 }
      limits: { each: { rate: 100/s, per: client } }
      routes:
        read: { path: /read, to: "${SHOP}", fallback: [cache: { scope: fleet }] }
        write: { path: /write, to: "${SHOP}", fallback: [queue: { amqp: "${AMQP}", name: "${QUEUE}" }] }
      """;

  @Test
  void serversThatAreAwayAreNamedByTheirReferences() throws Exception {
    String address = "localhost:" + Ports.free();
    Map<String, String> env =
        Map.of(
            "REDIS", "redis://" + address,
            "OTLP", "http://" + address,
            "JWKS", "https://" + address + "/keys",
            "SQL", "listed://" + address + "/shop",
            "SHOP", "http://" + address,
            "QUEUE", "localhost-orders",
            "AMQP", "memory://" + address);
    try (Log log = new Log()) {
      var policy = PolicyLoader.load(text(POLICY), "weir.yaml", env::get).policy();
      gateway = closing(Gateway.start(policy, clock));
      assertThat(ask("GET /read").status()).isEqualTo(502);
      for (String news :
          List.of(
              "cache: Redis at ${REDIS} is unavailable",
              "Connection to ${SQL} refused",
              "Server ${SHOP}",
              "queue ${QUEUE}: publishing is without its broker",
              "jwt.jwks cannot be read",
              "tracing.otlp cannot be reached")) {
        Await.until(news, () -> !log.lines(news).isEmpty());
      }
      assertThat(log.lines("localhost")).isEmpty();
    }
    for (String page : List.of("/api/status", "/metrics")) {
      assertThat(admin(page).status()).as(page).isEqualTo(200);
      assertThat(admin(page).body()).as(page).doesNotContain("localhost");
    }
  }
}
