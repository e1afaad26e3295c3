package dev.weir.gateway.upstream.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.testkit.Await;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PluginServerSourceTest extends GatewayFixture {
  private static final String POLICY =
      """
      upstreams: { shop: { discover: { source: "%s", service: BACKEND } } }
      routes: { api: { path: /**, to: shop } }
      """;

  @Test
  void aUsersSourceGivesTheServers() throws IOException {
    backend.answering(200, "found");
    start(POLICY.formatted("listed://up"));
    assertThat(ask("GET /").body()).isEqualTo("found");
    assertThat(admin("/api/status").json().at("/upstreams/0/discovery/up").asBoolean()).isTrue();
  }

  @Test
  void itsFailureIsLoggedWithoutTheUrlAndThePassword() throws IOException {
    Log log = closing(new Log());
    start(POLICY.formatted("listed://weir:hunter2@down"));
    Await.until("it is logged", () -> !log.lines("cannot be read").isEmpty());
    assertThat(log.lines("cannot be read").get(0)).endsWith("its URL refused ***");
  }
}
