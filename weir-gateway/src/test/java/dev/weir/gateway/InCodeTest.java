package dev.weir.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class InCodeTest extends GatewayFixture {
  @Test
  void whatAPolicyHoldsForAnApplicationServesNoRequest() throws IOException {
    start(
        """
        upstreams: { app: { servers: [], concurrency: 2 } }
        routes:
          calls: { in_code: true, to: app }
          page: { path: /page, to: app }
        """);
    assertThat(ask("GET /other").status()).isEqualTo(404);
    assertThat(ask("GET /page").status()).isEqualTo(503);
  }
}
