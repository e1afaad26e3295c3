package dev.weir.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Log;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class CountersTest extends AdminFixture {
  private static String limited(String limits) {
    return ADMIN + "routes: { api: { to: BACKEND, limits: { " + limits + " } } }\n";
  }

  private int used(String limit, String... keys) {
    return ok("GET" + counters(limit, keys), "").at("/counters/0/used").asInt();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachAlgorithmShowsAndForgetsOneCaller(boolean inRedis) throws IOException {
    String store =
        inRedis
            ? "store: { redis: '%s', timeout: 10s }".formatted(closing(Redis.start()).url())
            : "";
    start(
        limited(
                "log: { per: header:X-User, rate: 3/h },"
                    + " bucket: { per: header:X-User, rate: 1/h, burst: 3 },"
                    + " window: { per: header:X-User, rate: 3/month }")
            + store,
        inRedis ? Clock.system() : clock);
    statuses(3, "GET /", "X-User: ann");
    statuses(1, "GET /", "X-User: bob");
    for (String limit : List.of("api/log", "api/bucket", "api/window")) {
      JsonNode bob = ok("GET" + counters(limit, "bob"), "").at("/counters/0");
      assertThat(List.of("limit", "used", "remaining"))
          .map(member -> bob.get(member).asInt())
          .containsExactly(3, 1, 2);
      assertThat(bob.get("reset_at").asLong()).isGreaterThan(status().get("now").asLong());
      assertThat(used(limit, "ann")).isEqualTo(3);
      assertThat(ok("DELETE" + counters(limit, "ann"), "").at("/counters/0/used").asInt()).isZero();
      assertThat(used(limit, "bob")).isEqualTo(1);
    }
    assertThat(statuses(4, "GET /", "X-User: ann")).containsExactly(200, 200, 200, 429);
  }

  @Test
  void aCallerIsFoundByWhatTheStatusShowsAndItsResetIsLoggedWithoutItsKey() throws IOException {
    start(limited("l: { per: [ip, header:X-Key], rate: 5/h }"));
    statuses(2, "GET /", "X-Key: secret");
    JsonNode shown = status().at("/limits/0/busiest/0");
    assertThat(used("api/l", shown.get("key").asString())).isEqualTo(2);
    assertThat(used("api/l", shown.get("id").asString())).isEqualTo(2);
    Log log = closing(new Log());
    assertThat(ok("DELETE" + counters("api/l", "127.0.0.1", "secret"), "").toString())
        .doesNotContain("secret");
    assertThat(log.lines("127.0.0.1 changed the counter of api/l"))
        .singleElement()
        .asString()
        .endsWith("from 2 used to 0")
        .doesNotContain("secret");
  }

  @Test
  void aTypedKeyIsReadAsARequestsWouldBeAndShowsItsPlan() throws IOException {
    start(
        "trusted_proxies: [127.0.0.1]\n"
            + "clients: { from: header:X-Client, known: { acme: { plan: vip } } }\n"
            + limited(
                "ip: { per: ip, rate: 9/h }, path: { per: path, rate: 9/h }, all: { rate: 9/h },"
                    + " quota: { per: client, rate: 2/h, plans: { vip: 50/min } }"));
    ask("GET /Cart", "X-Forwarded-For: 2001:db8::1", "X-Client: acme");
    ask("GET /", "X-Forwarded-For: 203.0.113.7");
    assertThat(used("api/ip", "2001:db8::ffff")).isEqualTo(1);
    assertThat(used("api/path", "/CART")).isEqualTo(1);
    assertThat(used("api/quota", "ip:203.0.113.7")).isEqualTo(1);
    assertThat(used("api/all")).isEqualTo(2);
    JsonNode acme = ok("GET" + counters("api/quota", "acme"), "").at("/counters/0");
    assertThat(acme.get("rate").asString()).isEqualTo("50/min");
    assertThat(acme.get("remaining").asInt()).isEqualTo(49);
  }

  @Test
  void aMistakeIsNamed() throws IOException {
    start(
        limited(
            "ip: { per: ip, in_flight: 2 }, all: { rate: 9/h }, h: { per: header:K, rate: 9/h }"));
    refused("GET /api/counters", "", 400, "?limit=");
    refused("GET" + counters("api/ipp", "x"), "", 404, "api/ip");
    refused("GET" + counters("api/ip"), "", 400, "?key=");
    refused("GET" + counters("api/ip", "bob"), "", 400, "IP address");
    refused("DELETE" + counters("api/all", "bob"), "", 400, "one counter for all");
    refused("DELETE" + counters("api/ip", "127.0.0.1"), "", 409, "open requests");
    refused("DELETE" + counters("api/h", "sha256:0123abcd"), "", 404, "no recent client");
  }
}
