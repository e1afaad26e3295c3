package dev.weir.gateway.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PluginClientSourceTest extends GatewayFixture {
  private static final String POLICY =
      PLAIN
          + """
          limits: { quota: { per: client, rate: 3/h } }
          clients:
            from: "header:X-User"
            sql: { url: "%s", query: acme=7 broken=many }
          """;

  @Test
  void aUsersSourceGivesRowsThatWeirChecks() throws IOException {
    Log log = closing(new Log());
    backend.answering(200, "ok");
    start(POLICY.formatted("listed://up"));

    assertThat(limitOf("acme")).isEqualTo("7");
    assertThat(limitOf("broken")).isEqualTo("3");
    assertThat(log.lines("client 'broken': base_limit is not a whole number")).hasSize(1);

    gateway.apply(policy(POLICY.formatted("listed://down")));
    awaitMetric(1, "weir_sql_reads_total", "result=failed");
    assertThat(limitOf("acme")).as("the last good rows").isEqualTo("7");
  }

  @Test
  void aGatewayWithoutTheSqlModuleSaysSo() throws IOException {
    Log log = closing(new Log());
    start(POLICY.formatted("jdbc:postgresql://127.0.0.1:" + backend.port() + "/shop"));

    assertThat(log.lines("no plugin is installed for the scheme 'jdbc'")).hasSize(1);
  }

  private String limitOf(String client) {
    return ask("GET /", "X-User: " + client).header("X-RateLimit-Limit");
  }
}
