package dev.weir.gateway.decision;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class DecisionAccessTest extends DecisionFixture {
  @Test
  void aCheckMeetsTheSameAccessRules() throws IOException {
    start(
        """
        decision_service: { listen: 127.0.0.1:0 }
        clients: { from: "api_key:X-Key", known: { a: { api_keys: [key-0123456789abcdef] } } }
        routes:
          ops: { path: /ops/**, allow: { ips: [10.0.0.0/8] } }
          api: { path: /**, auth: api_key }
        """);

    assertThat(
            check("GET /a", "X-Forwarded-For: 192.0.2.1", "X-Key: key-0123456789abcdef").status())
        .isEqualTo(200);
    assertThat(check("GET /a", "X-Forwarded-For: 192.0.2.1").status()).isEqualTo(401);
    assertThat(check("GET /a", "X-Forwarded-For: 192.0.2.1").header("WWW-Authenticate"))
        .startsWith("ApiKey");
    assertThat(
            check("GET /OPS", "X-Forwarded-For: 192.0.2.1", "X-Key: key-0123456789abcdef").status())
        .isEqualTo(403);
    assertThat(check("GET /ops").status()).as("the proxy must name the client").isEqualTo(400);
  }
}
