package dev.weir.gateway.admin;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.Wire;
import dev.weir.loader.PolicyLoader;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class StatusTest extends AdminFixture {
  private static final String BY_USER =
      "routes: { api: { to: BACKEND, limits: { user: { per: header:X-User, rate: 2/h } } } }\n";

  private void endSecond() {
    clock.advance(Duration.ofSeconds(1));
    long now = clock.epochMillisAt(clock.nanos());
    Await.until(
        "the second is sampled",
        () -> !ok("GET /api/history?since=" + (now - 1), "").get("times").isEmpty());
  }

  @Test
  void requestsAreCountedByHowTheyEndedSecondBySecond() throws IOException {
    start(
        ADMIN
            + API
            + "  off: { path: /off, to: BACKEND, enabled: false }\n"
            + "  soft: { path: /soft, to: BACKEND, enabled: false, fallback: [{ respond: { text: x } }] }\n");
    statuses(7, "GET /");
    awaitMetric(7, "weir_requests_total");
    endSecond();
    assertThat(status().at("/routes/0/latency_ms/p99").asDouble()).isPositive();
    statuses(3, "GET /off");
    statuses(1, "GET /soft");
    awaitMetric(11, "weir_requests_total");
    endSecond();
    JsonNode status = status();
    assertThat(status.at("/total/counts"))
        .hasToString(
            "{\"allowed\":5,\"refused\":2,\"shed\":3,\"degraded\":1,\"failed\":0,\"other\":0}");
    assertThat(status.at("/routes/0/latency_ms").isNull()).isTrue();
    assertThat(status.at("/retry_after/8")).hasToString("{\"up_to\":3600,\"count\":2}");
    assertThat(status.at("/upstreams/0/servers/0/state").asString()).isEqualTo("ready");
    JsonNode history = ok("GET /api/history", "");
    assertThat(history.at("/routes/api/refused")).hasToString("[2,0]");
    assertThat(history.at("/routes/off/shed")).hasToString("[0,3]");
    assertThat(ok("GET /api/history?route=soft", "").get("routes").propertyNames())
        .containsExactly("soft");
  }

  @Test
  void callersAreShownHashedAndOnlyWhileRecent() throws IOException {
    start(ADMIN + BY_USER);
    statuses(5, "GET /", "X-User: secret-one");
    statuses(2, "GET /", "X-User: secret-two");
    ask("GET /");
    JsonNode limit = status().at("/limits/0");
    assertThat(limit.toString()).doesNotContain("secret");
    assertThat(limit.get("busiest").findValuesAsString("count")).containsExactly("5", "2", "1");
    assertThat(limit.at("/busiest/2/key").asString()).isEqualTo("ip:127.0.0.1");
    assertThat(limit.get("most_refused").findValuesAsString("count")).containsExactly("3");
    clock.advance(Duration.ofSeconds(59));
    gateway.apply(policy(ADMIN + BY_USER));
    assertThat(status().at("/limits/0/busiest")).hasSize(3);
    clock.advance(Duration.ofSeconds(61));
    assertThat(status().at("/limits/0/busiest")).isEmpty();
  }

  @Test
  void aScraperStandsOutOfACrowdThatIsOnlySampled() throws IOException {
    start(
        ADMIN
            + "routes: { api: { path: '/{who}', respond: { text: x },"
            + " limits: { l: { per: param:who, rate: 5/h, mode: shadow } } } }");
    Wire wire = connect();
    for (int i = 0; i < 3000; i++) {
      wire.ask(i % 2 == 0 ? "GET /scraper" : "GET /visitor" + i);
    }
    JsonNode limit = status().at("/limits/0");
    assertThat(limit.at("/busiest/0/key").asString()).isEqualTo("scraper");
    assertThat(limit.at("/busiest/0/count").asInt()).isBetween(750, 2250);
    assertThat(limit.get("most_refused").findValuesAsString("key")).containsExactly("scraper");
  }

  @Test
  void ofTenThousandRoutesTheTroubledAndTheBusyAreShown() throws IOException {
    String route = "  r%d: { path: /r%<d, to: BACKEND }\n";
    start(
        ADMIN
            + "routes:\n"
            + IntStream.range(0, 10_000).mapToObj(route::formatted).collect(joining()));
    ok("PUT /api/routes/r9000/enabled", "false");
    ask("GET /r9999");
    awaitMetric(1, "weir_requests_total");
    endSecond();
    assertThat(status().get("routes").findValuesAsString("name"))
        .hasSize(100)
        .endsWith("r9000", "r9999");
    assertThat(status().at("/matched/routes").asInt()).isEqualTo(10_000);
    assertThat(ok("GET /api/status?match=R777&rows=3", "").get("routes")).hasSize(3);
    refused("GET /api/status?rows=all", "", 400, "whole number");
  }

  @Test
  void explainFollowsOverridesChargesNothingAndShowsNoSecret() throws Exception {
    String text = text(ADMIN + BY_USER.replace("BACKEND", "'${SHOP}'"));
    Map<String, String> env = Map.of("SHOP", backend.url());
    gateway =
        closing(Gateway.start(PolicyLoader.load(text, "weir.yaml", env::get).policy(), clock));
    String body = "{\"url\": \"/cart\", \"headers\": {\"X-User\": \"secret\"}}";
    JsonNode said = call(gateway, "POST /api/explain", body).json();
    assertThat(said.get("outcome").asString()).endsWith("forwarded to ${SHOP}");
    assertThat(said.toString() + status()).doesNotContain("secret", backend.url());
    ok("PUT /api/routes/api/enabled", "false");
    assertThat(ok("POST /api/explain", body).get("outcome").asString()).contains("route is off");
    assertThat(metric("weir_limit_decisions_total")).isZero();
    refused("POST /api/explain", "{\"path\": \"/\"}", 400, "url");
    refused("POST /api/explain", "{}", 400, "URL");
  }
}
