package dev.weir.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Two gateways on a real Redis. Their clock is fake, so a slow machine ages no lease. */
class LeasedLimitTest extends GatewayFixture {
  private final Redis redis = closing(Redis.start());
  private final List<Wire> callers = new ArrayList<>();

  @Test
  void aHotKeyMakesFewCallsAndIsSpentToItsLastPermit() throws Exception {
    startTwo("{ rate: 1/day, burst: 400000, cost: 100 }");
    assertThat(offer(2000)).isEqualTo(2000);
    assertThat(scriptCalls()).isBetween(1L, 300L);
    int[] passed = {2000};
    Await.until("the bucket is spent", () -> (passed[0] += offer(200)) >= 4000);
    assertThat(passed[0] + offer(2000)).isEqualTo(4000);
  }

  @Test
  void unusedPermitsAndLateRefundsReachTheOtherGateway() throws Exception {
    startTwo("{ rate: 1/day, burst: 100000, cost: 10, charge_on: [200] }");
    for (int i = 0; i < 100; i++) {
      callers.get(0).ask("GET /");
    }
    backend.answering(
        request -> {
          clock.advance(Duration.ofSeconds(2));
          return Wire.response(404, "no");
        });
    assertThat(callers.get(0).ask("GET /").status()).isEqualTo(404);
    Await.until(
        "only the hundred requests that passed are charged",
        () -> {
          String left = callers.get(1).ask("GET /").header("X-RateLimit-Remaining");
          return Long.parseLong(left) == 100_000 - 1000 - 10;
        });
  }

  @Test
  void aRefusedFloodMakesFewCallsAndAResetStillArrives() throws Exception {
    startTwo("{ rate: 10/day, algorithm: token-bucket }");
    assertThat(offer(2000)).isEqualTo(10);
    assertThat(scriptCalls()).isBetween(10L, 60L);
    Message refusal = callers.get(0).ask("GET /");
    assertThat(Long.parseLong(refusal.header("Retry-After"))).isBetween(8400L, 8640L);
    assertThat(refusal.header("X-RateLimit-Remaining")).isEqualTo("0");

    redis.run("FLUSHALL");
    clock.advance(Duration.ofSeconds(1));
    assertThat(offer(100)).isEqualTo(10);
  }

  private void startTwo(String limit) throws IOException {
    backend.answering(200, "ok");
    for (int i = 0; i < 2; i++) {
      start(
          PLAIN
              + "store: { redis: \"%s\", timeout: 10s, on_failure: refuse }\n"
                  .formatted(redis.url())
              + "limits: { all: %s }".formatted(limit));
      awaitMetric(1, "weir_store_up");
      callers.add(connect());
    }
  }

  /** Sends requests a millisecond apart to each gateway in turn, and counts those that pass. */
  private int offer(int times) {
    int passed = 0;
    for (int i = 0; i < times; i++) {
      clock.advance(Duration.ofMillis(1));
      int status = callers.get(i % 2).ask("GET /").status();
      assertThat(status).isIn(200, 429);
      passed += status == 200 ? 1 : 0;
    }
    return passed;
  }

  /** Every call of the script that counts limits reads its keys once. */
  private long scriptCalls() {
    return Pattern.compile("cmdstat_m?get:calls=(\\d+)")
        .matcher(redis.run("INFO", "commandstats"))
        .results()
        .mapToLong(found -> Long.parseLong(found.group(1)))
        .sum();
  }
}
