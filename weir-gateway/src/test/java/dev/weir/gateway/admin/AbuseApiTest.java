package dev.weir.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.abuse.FlaggedClient;
import dev.weir.gateway.Gateway;
import dev.weir.request.Sha256;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AbuseApiTest extends AdminFixture {
  private static final String POLICY =
      ADMIN
          + "abuse: { rate: 2/min, mode: enforce }\nroutes: { api: { path: /**, to: BACKEND } }\n";
  private static final String LIFT = "DELETE /api/abuse?caller=";
  private static final String REASON = "asks for /\"<b>\\";

  private boolean flag(Gateway node, String caller) {
    return !node.engine()
        .flags()
        .raise(Map.of(FlaggedClient.parse(caller), REASON), clock.nanos())
        .isEmpty();
  }

  @Test
  void aFlagShowsWithItsReasonExpiryAndRefusals() throws IOException {
    start(POLICY);
    flag(gateway, "127.0.0.1");
    flag(gateway, "192.0.2.1");
    clock.advance(Duration.ofMinutes(1));
    assertThat(statuses(5, "GET /")).containsExactly(200, 200, 429, 429, 429);

    JsonNode flags = ok("GET /api/abuse?rows=1", "");
    assertThat(flags.get("matched").asInt()).isEqualTo(2);
    JsonNode flag = flags.at("/flags/0");
    assertThat(flag.get("caller").asString()).isEqualTo("127.0.0.1");
    assertThat(flag.get("reason").asString()).isEqualTo(REASON);
    assertThat(flag.get("refused").asInt()).isEqualTo(3);
    assertThat(flag.get("expires_at").asLong() - flag.get("flagged_at").asLong())
        .isEqualTo(Duration.ofMinutes(16).toMillis());
    assertThat(ok("POST /api/explain", "{\"url\": \"/\", \"ip\": \"192.0.2.1\"}").toString())
        .contains("the client is flagged: asks for");
    assertThat(admin("/metrics").body())
        .contains("weir_abuse_flagged_callers 2.0")
        .doesNotContain("192.0.2.1");

    ok("PUT /api/limits/abuse/mode", "\"shadow\"");
    assertThat(statuses(1, "GET /")).containsExactly(200);
    assertThat(status().at("/abuse/flags/0/shadow_refused").asInt()).isEqualTo(1);
  }

  @Test
  void aLiftNeedsTheTokenAndSparesTheCallerForAnHour() throws IOException {
    start(POLICY);
    flag(gateway, "127.0.0.1");
    assertThat(call(gateway, LIFT + "127.0.0.1", "").status()).isEqualTo(401);
    assertThat(ok(LIFT + "127.0.0.1", "").get("was_flagged").asBoolean()).isTrue();
    assertThat(statuses(5, "GET /")).containsOnly(200);
    clock.advance(Duration.ofMinutes(59));
    assertThat(flag(gateway, "127.0.0.1")).isFalse();
    clock.advance(Duration.ofMinutes(1));
    Await.until("it can be flagged again", () -> flag(gateway, "127.0.0.1"));
  }

  @Test
  void aCallerIsNamedAsAnOperatorKnowsIt() throws IOException {
    start(POLICY);
    flag(gateway, "2001:db8::/64");
    flag(gateway, "client:" + Sha256.shown("bob"));
    String path = ok(LIFT + "2001:DB8::7&for=1day", "").at("/override/path").asString();
    assertThat(ok(LIFT + "client:bob", "").toString()).doesNotContain("bob");
    assertThat(status().at("/abuse/matched").asInt()).isZero();
    ok("DELETE " + path, "");
    assertThat(flag(gateway, "2001:db8::/64")).isTrue();
    refused(LIFT + "bob", "", 400, "such as client:acme");
    refused("DELETE /api/abuse", "", 400, "Name the client");
  }

  @Test
  void withoutTheSettingItSaysSo() throws IOException {
    start(ADMIN + API);
    refused("GET /api/abuse", "", 404, "no 'abuse' setting");
    refused(LIFT + "192.0.2.1", "", 404, "no 'abuse' setting");
  }

  @Test
  void aLiftReachesANodeThatHasTheFlagFromOneThatHasNot() throws IOException {
    String store = "store: { redis: '%s', timeout: 10s }\n".formatted(closing(Redis.start()).url());
    start(POLICY + store);
    Gateway other = gateway;
    flag(other, "127.0.0.1");
    start(POLICY + store);
    awaitMetric(1, "weir_store_up");
    JsonNode answer = ok(LIFT + "127.0.0.1", "");
    assertThat(answer.get("reach").asString()).isEqualTo("fleet");
    assertThat(answer.get("was_flagged").asBoolean()).isFalse();
    Await.until(
        "the other node lets go",
        () -> ok(other, "GET /api/abuse", "").get("matched").asInt() == 0);
  }
}
