package dev.weir.gateway.telemetry;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DecisionLogTest extends LogFixture {
  private static final String LOGGED = "decision_log: LOG\n";

  private List<String> decisions() {
    return lines(file).stream()
        .map(
            line ->
                String.join(
                    " ",
                    line.get("service").asString(),
                    line.get("decision_type").asString(),
                    line.get("effect").asString()))
        .toList();
  }

  private long refusalsTold() {
    return lines(file).stream().mapToLong(line -> 1 + line.get("left_out").asLong()).sum();
  }

  @Test
  void aFloodGetsALineASecondAndTheRestAreCounted() throws IOException {
    start(LOGGED + "limits: { per-ip: { per: ip, rate: 1/h } }\n" + PLAIN);
    Wire wire = connect();
    wire.ask("GET /");
    for (int i = 0; i < 200; i++) {
      wire.ask("GET /", PARENT, "X-Request-Id: r" + i);
    }
    assertThat(awaitLines(1))
        .containsExactly(
            json(
                """
                {"timestamp": "2026-03-02T10:00:00.000Z", "service": "api",
                 "decision_type": "rate_limit",
                 "trigger_condition": "limit per-ip is spent, counted by ip", "effect": "refused",
                 "qps_snapshot": 2.0, "trace_id": "%s", "left_out": 0, "ip": "127.0.0.1",
                 "request_id": "r0"}
                """
                    .formatted(TRACE)));

    clock.advance(Duration.ofSeconds(1));
    wire.ask("GET /");
    wire.ask("GET /");
    JsonNode second = awaitLines(2).get(1);
    assertThat(second.get("left_out").asInt()).isEqualTo(199);
    assertThat(second.get("qps_snapshot").asDouble()).isEqualTo(202);

    clock.advance(Duration.ofSeconds(2));
    assertThat(awaitLines(3).get(2).get("trace_id").isNull()).isTrue();
    assertThat(refusalsTold()).isEqualTo(202);
  }

  @Test
  void manyKindsOfRefusalShareOneRationAndNoneIsForgotten() throws IOException {
    start(
        "decision_log: { file: LOG, refusals: 3 }\nroutes:\n"
            + IntStream.range(0, 20)
                .mapToObj("  r%1$d: { path: /%1$d, to: BACKEND, enabled: false }\n"::formatted)
                .collect(joining()));
    IntStream.range(0, 40).forEach(i -> ask("GET /" + i % 20));
    assertThat(awaitLines(3)).hasSize(3);
    gateway.close();
    Await.until("all are told of", () -> refusalsTold() == 40);
  }

  @Test
  void aBreakersChangesItsFallbacksAndReloadsAreLogged() throws IOException {
    String policy =
        LOGGED
            + """
            routes:
              api:
                path: /**
                to: BACKEND
                breaker: { open_when: [{ consecutive_failures: 2 }], open_for: 1s, close_after: 1 }
                fallback: [{ respond: { text: later } }]
            """;
    backend.answering(500, "no");
    start(policy);
    statuses(3, "GET /");
    backend.answering(200, "ok");
    clock.advance(Duration.ofSeconds(1));
    ask("GET /");
    gateway.reloadFailed("a typo");
    gateway.apply(policy(policy));
    awaitLines(8);
    assertThat(decisions())
        .containsExactly(
            "api upstream_failed fallback:respond",
            "api breaker open",
            "api circuit_breaker_open fallback:respond",
            "api breaker half-open",
            "api breaker closed",
            "weir reload rejected",
            "api upstream_failed fallback:respond",
            "weir reload applied");
    assertThat(lines(file).get(1).get("trigger_condition").asString()).contains("2", "in a row");
  }

  @Test
  void changesAreLoggedEvenWithNoLinesForRefusals() throws IOException {
    Backend broken = closing(new Backend()).answering(request -> null);
    start(
        """
        decision_log: { file: LOG, refusals: 0 }
        upstreams: { shop: { servers: [BACKEND, "%s"], eject: { after: 1, for: 10s } } }
        routes: { api: { path: /**, to: shop, limits: { l: { rate: 5/s } } } }
        """
            .formatted(broken.url()));
    assertThat(statuses(6, "GET /")).contains(429);
    broken.answering(200, "ok");
    clock.advance(Duration.ofSeconds(11));
    ask("GET /");
    awaitLines(2);
    assertThat(decisions()).containsExactly("shop server ejected", "shop server readmitted");
  }

  @Test
  void theStoresGoingAndComingAreLogged() throws IOException {
    Redis redis = closing(Redis.start());
    redis.kill();
    start(
        LOGGED + "store: { redis: '%s', timeout: 10s }\n".formatted(redis.url()) + PLAIN,
        Clock.system());
    awaitLines(1);
    redis.restart();
    awaitLines(2);
    redis.kill();
    awaitLines(3);
    assertThat(decisions()).containsExactly("weir store away", "weir store up", "weir store away");
    assertThat(lines(file).get(2).get("trigger_condition").asString()).contains("is unavailable");
  }

  @Test
  void anOverrideAndItsEndAreLogged() throws IOException {
    start(LOGGED + "admin: { listen: 127.0.0.1:0, token: t0ken }\n" + PLAIN);
    String line = "PUT /api/routes/api/enabled?for=1min";
    closing(Wire.to(gateway.adminAddress().port()))
        .send(Wire.request(line, "Authorization: Bearer t0ken", "Content-Length: 5") + "false")
        .read();
    clock.advance(Duration.ofMinutes(2));
    assertThat(awaitLines(2).get(0).get("trigger_condition").asString())
        .startsWith("127.0.0.1 changed /api/routes/api/enabled");
    assertThat(decisions()).containsExactly("api override set", "api override lifted");
  }

  @Test
  void aCountersResetIsLogged() throws IOException {
    start(
        LOGGED
            + "admin: { listen: 127.0.0.1:0, token: t0ken }\nlimits: { all: { rate: 9/h } }\n"
            + PLAIN);
    ask("GET /");
    int admin = gateway.adminAddress().port();
    askAt(admin, "DELETE /api/counters?limit=all", "Authorization: Bearer t0ken");
    assertThat(awaitLines(1).get(0).get("trigger_condition").asString())
        .matches("127.0.0.1 changed the counter of all .*from 1 used to 0");
    assertThat(decisions()).containsExactly("weir admin changed");
  }

  @Test
  void aSurgesStartIsLogged() throws IOException {
    start(
        LOGGED
            + """
            trusted_proxies: [127.0.0.1]
            limits: { l: { rate: 500/s, surge: { rate: 900/s, window: 6s } } }
            """
            + PLAIN);
    Wire wire = connect();
    for (int second = 0; second < 26; second++) {
      for (int i = 0; i < (second < 20 ? 10 : 200); i++) {
        wire.ask("GET /", "X-Forwarded-For: 192.0.2." + i);
      }
      clock.advance(Duration.ofSeconds(1));
    }
    awaitLines(1);
    assertThat(decisions()).containsExactly("l surge started");
  }
}
