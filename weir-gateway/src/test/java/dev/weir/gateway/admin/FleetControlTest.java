package dev.weir.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Gateways that share a real Redis. */
class FleetControlTest extends AdminFixture {
  private static final String KEY = "shop:1:overrides";
  private static final String ENABLED = " /api/routes/api/enabled";
  private static final String ROOMY = API.replace("5/h", "1000000/h");

  private final Redis redis = closing(Redis.start());

  private Gateway join(String routes, Clock clock) throws IOException {
    String store = "store: { redis: '%s', prefix: shop, timeout: 10s }\n".formatted(redis.url());
    start(ADMIN + store + routes, clock);
    awaitMetric(1, "weir_store_up");
    return gateway;
  }

  private Gateway join(String routes) throws IOException {
    return join(routes, Clock.system());
  }

  private static void awaitAnswer(Gateway node, int status) {
    Await.until("a node answers " + status, () -> statusAt(node, "GET /") == status);
  }

  private static JsonNode overrides(Gateway node) {
    return ok(node, "GET /api/status", "").get("overrides");
  }

  @Test
  void anOverrideReachesEveryNodeWhateverItsClockAndAnyNodeLiftsIt() throws IOException {
    Gateway behind = join(ROOMY, new FakeClock(START));
    Gateway other = join(ROOMY);
    assertThat(ok(behind, "PUT" + ENABLED + "?for=1h", "false").get("reach").asString())
        .isEqualTo("fleet");
    awaitAnswer(other, 503);
    assertThat(overrides(other).at("/0/expires_at").asLong() - System.currentTimeMillis())
        .isBetween(3_000_000L, 3_700_000L);
    Gateway newcomer = join(ROOMY);
    Await.until("a newcomer has it", () -> overrides(newcomer).size() == 1);
    ok(newcomer, "DELETE" + ENABLED, "");
    awaitAnswer(behind, 200);
    awaitAnswer(other, 200);
  }

  @Test
  void racingChangesAreAllKept() throws IOException {
    String routes =
        IntStream.range(0, 20)
            .mapToObj("  r%d: { path: /r%<d, to: BACKEND }\n"::formatted)
            .collect(Collectors.joining("", "routes:\n", ""));
    Gateway one = join(routes);
    Gateway two = join(routes);
    CompletableFuture<Void> first = CompletableFuture.runAsync(() -> switchOff(one, 0));
    switchOff(two, 10);
    first.join();
    Await.until("both have all", () -> overrides(one).size() + overrides(two).size() == 40);
  }

  private static void switchOff(Gateway node, int from) {
    for (int i = from; i < from + 10; i++) {
      ok(node, "PUT /api/routes/r" + i + "/enabled", "false");
    }
  }

  @Test
  void whileTheStoreIsAwayAChangeHoldsHereAndSpreadsOnceItIsBackEmpty() throws IOException {
    Gateway other = join(ROOMY);
    join(ROOMY);
    ok("PUT" + ENABLED, "false");
    ok("PUT /api/routes/api/breaker", "\"closed\"");
    Await.until("the other has both", () -> overrides(other).size() == 2);
    redis.kill();
    awaitMetric(0, "weir_store_up");
    JsonNode lifted = ok("DELETE" + ENABLED, "");
    assertThat(lifted.get("reach").asString()).isEqualTo("pending");
    assertThat(lifted.get("note").asString()).contains("this node only");
    assertThat(ask("GET /").status()).isEqualTo(200);
    assertThat(statusAt(other, "GET /")).isEqualTo(503);
    assertThat(status().at("/store/up").asBoolean()).isFalse();
    refused("DELETE" + counters("api/per-ip", "127.0.0.1"), "", 503, "did not respond");
    redis.restart();
    awaitAnswer(other, 200);
    assertThat(overrides(other).findValuesAsString("kind")).containsExactly("breaker");
    assertThat(redis.run("GET", KEY)).contains("\"closed\"");
  }

  @Test
  void aResetOnOneNodeFreesACallerThatAnotherRemembersRefusing() throws IOException {
    Gateway other = join(API);
    join(API);
    for (int i = 0; i < 20; i++) {
      assertThat(statusAt(other, "GET /")).isEqualTo(i < 5 ? 200 : 429);
    }
    String id = ok(other, "GET /api/status", "").at("/limits/0/most_refused/0/id").asString();
    ok("DELETE" + counters("api/per-ip", id), "");
    awaitAnswer(other, 200);
  }

  @Test
  void formatOneIsReadAndWrittenBackByteForByte() throws IOException {
    String fixture;
    try (InputStream in = getClass().getResourceAsStream("/overrides-format-1.json")) {
      fixture = new String(in.readAllBytes(), UTF_8).strip();
    }
    redis.run("SET", KEY, fixture);
    awaitAnswer(join(ROOMY), 503);
    assertThat(overrides(gateway).findValuesAsString("value"))
        .containsExactly("shadow", "closed", "false");
    redis.run("DEL", KEY);
    Await.until("it is written back", () -> redis.run("GET", KEY).strip().equals(fixture));
    assertThat(Long.parseLong(redis.run("TTL", KEY).strip())).isPositive();
  }

  @Test
  void anotherFormatIsLeftAlone() throws IOException {
    redis.run("SET", KEY, "{\"format\":2}");
    join(ROOMY);
    assertThat(ok("PUT" + ENABLED, "false").get("note").asString()).contains("cannot read");
    assertThat(ask("GET /").status()).isEqualTo(503);
    assertThat(redis.run("GET", KEY).strip()).isEqualTo("{\"format\":2}");
  }
}
