package dev.weir.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.override.OverrideRegistry;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class OverridesTest extends AdminFixture {
  private static final String ENABLED = " /api/routes/api/enabled";
  private static final String BREAKER = " /api/routes/api/breaker";

  @Test
  void anOverrideOutlivesAReloadThenExpiresAndEachChangeIsLogged() throws IOException {
    start(ADMIN + API);
    Log log = closing(new Log());
    JsonNode answer = ok("PUT" + ENABLED + "?for=30min", "false");
    assertThat(answer.get("reach").asString()).isEqualTo("node");
    assertThat(answer.at("/override/expires_at").asLong())
        .isEqualTo(START.plusSeconds(1800).toEpochMilli());
    clock.advance(Duration.ofMinutes(29));
    gateway.apply(policy(ADMIN + API.replace("5/h", "6/h")));
    assertThat(ask("GET /").status()).isEqualTo(503);
    clock.advance(Duration.ofMinutes(1));
    Await.until("it has expired", () -> ask("GET /").status() == 200);
    assertThat(status().get("overrides")).isEmpty();
    assertThat(log.lines("changed" + ENABLED))
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .contains("127.0.0.1 changed")
                    .endsWith("from the policy's true to false until 2026-03-02T10:30:00Z"),
            line -> assertThat(line).contains("Expiry changed").endsWith("to the policy's true"));
  }

  @Test
  void aRouteThatThePolicySwitchesOffCanBeSwitchedOn() throws IOException {
    start(ADMIN + "routes: { 'my café': { to: BACKEND, enabled: false } }");
    String path =
        ok("PUT /api/routes/my%20caf%C3%A9/enabled", "true").at("/override/path").asString();
    assertThat(ask("GET /").status()).isEqualTo(200);
    assertThat(ok("DELETE " + path, "").get("override").isNull()).isTrue();
    assertThat(ask("GET /").status()).isEqualTo(503);
  }

  @Test
  void aBreakerStaysAsItIsHeldAndJudgesAgainOnceLetGo() throws IOException {
    start(ADMIN + API.replace("5/h", "50/h"));
    assertThat(statuses(3, "GET /bad")).containsExactly(500, 500, 503);
    ok("PUT" + BREAKER, "\"closed\"");
    assertThat(statuses(4, "GET /bad")).containsOnly(500);
    ok("PUT" + BREAKER, "\"open\"");
    clock.advance(Duration.ofHours(3));
    Message held = ask("GET /");
    assertThat(held.status()).isEqualTo(503);
    assertThat(held.header("Retry-After")).isEqualTo("60");
    assertThat(metric("weir_breaker_state")).isEqualTo(2);
    assertThat(status().at("/breakers/0/forced").asBoolean()).isTrue();
    ok("DELETE" + BREAKER, "");
    assertThat(statuses(3, "GET /bad")).containsExactly(500, 500, 503);
    JsonNode timeline = status().at("/breakers/0/timeline");
    assertThat(timeline.findValuesAsString("to"))
        .containsExactly("open", "closed", "open", "closed", "open");
    assertThat(timeline.at("/2/reason").asString()).isEqualTo("held open by an override");
  }

  @Test
  void aLimitOfAnyLevelChangesItsModeAndKeepsItsCounts() throws IOException {
    start(
        ADMIN
            + """
            limits: { all: { rate: 1/h } }
            groups: { g: { limits: { some: { rate: 3/h, mode: shadow } } } }
            routes: { api: { to: BACKEND, group: g } }
            """);
    assertThat(statuses(2, "GET /")).containsExactly(200, 429);
    ok("PUT /api/limits/all/mode", "\"shadow\"");
    ok("PUT /api/limits/g/some/mode", "\"enforce\"");
    assertThat(statuses(3, "GET /")).containsExactly(200, 200, 429);
    assertThat(status().at("/limits/0/mode").asString()).isEqualTo("shadow");
    assertThat(status().at("/limits/0/decisions/shadow_refused").asInt()).isEqualTo(3);
  }

  @Test
  void maintenanceAnswersEverythingAsItIsTold() throws IOException {
    start(ADMIN + "routes: { api: { path: /api, to: BACKEND } }");
    ok("PUT /api/maintenance", "true");
    assertThat(ask("GET /other").status()).isEqualTo(503);
    ok("PUT /api/maintenance", "{\"status\": 418, \"json\": {\"back\": \"${HOME}\", \"in\": 1.5}}");
    assertThat(ask("GET /api").status()).isEqualTo(418);
    assertThat(ask("GET /api").body()).isEqualTo("{\"back\":\"${HOME}\",\"in\":1.5}");
    gateway.apply(policy(ADMIN + "routes: { api: { to: BACKEND, maintenance: true } }"));
    ok("PUT /api/maintenance", "false");
    assertThat(ask("GET /api").status()).isEqualTo(200);
  }

  @Test
  void pastTheCapAnOverrideCanBeChangedButNotAdded() throws IOException {
    int most = OverrideRegistry.MAX_ACTIVE;
    String routes =
        IntStream.rangeClosed(0, most)
            .mapToObj("r%1$d: { path: /%1$d }"::formatted)
            .collect(Collectors.joining(", ", "routes: { ", " }"));
    start(ADMIN + routes);
    for (int i = 1; i <= most; i++) {
      ok("PUT /api/routes/r" + i + "/enabled", "false");
    }
    refused("PUT /api/routes/r0/enabled", "false", 409, "1000 overrides are already in force");
    ok("PUT /api/routes/r1/enabled", "true");
    ok("DELETE /api/routes/r2/enabled", "");
    ok("PUT /api/routes/r0/enabled", "false");
  }

  @Test
  void anOverrideWhoseRouteHasGoneIsListedAndCanBeLifted() throws IOException {
    start(ADMIN + API);
    ok("PUT" + ENABLED, "false");
    gateway.apply(policy(ADMIN + API.replace("api:", "other:")));
    assertThat(status().at("/overrides/0/applies").asBoolean()).isFalse();
    ok("DELETE" + ENABLED, "");
    assertThat(status().get("overrides")).isEmpty();
  }

  @Test
  void aMistakeIsNamedAndChangesNothing() throws IOException {
    start(ADMIN + API + "  bare: { path: /bare, to: BACKEND }\n");
    refused("PUT /api/routes/apii/enabled", "false", 404, "'api'");
    refused("PUT /api/limits/per-ip/mode", "\"shadow\"", 404, "api/per-ip");
    refused("PUT /api/routes/bare/breaker", "\"open\"", 409, "has no breaker");
    refused("PUT" + BREAKER, "open", 400, "with the quotes");
    refused("PUT" + ENABLED, "\"false\"", 400, "false or true");
    refused("PUT" + ENABLED, "null", 400, "false or true");
    refused("PUT" + ENABLED, "", 400, "empty");
    refused("PUT" + ENABLED, "[".repeat(60_000), 400, "not JSON");
    refused("PUT" + ENABLED + "?for=30", "false", 400, "?for=");
    refused("PUT" + ENABLED + "?ttl=30min", "false", 400, "only for");
    refused("PUT /api/maintenance", "{\"stauts\": 503}", 400, "status");
    assertThat(status().get("overrides")).isEmpty();
  }
}
