package dev.weir.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits that are large enough to be leased, when costs are settled and counters are reset. */
class LeasedLimitsTest extends FleetFixture {
  private static final String AUTHORIZATION = "Authorization: Bearer t0ken";
  private static final String ADMIN = "admin: { listen: 127.0.0.1:0, token: t0ken }\n";

  private void startOne(String limit) throws IOException {
    Redis redis = closing(Redis.start());
    join(ADMIN + store(redis.url(), PATIENT) + route("l: { " + limit + " }"), Clock.system());
    awaitEach(1, "weir_store_up");
  }

  private int admitted(int times, String line) {
    Wire client = connect();
    return (int) IntStream.range(0, times).filter(i -> client.ask(line).status() == 200).count();
  }

  private long used(String method) {
    Message response =
        askAt(gateway.adminAddress().port(), method + " /api/counters?limit=api/l", AUTHORIZATION);
    assertThat(response.status()).isEqualTo(200);
    return Long.parseLong(response.body().replaceAll("(?s).*\"used\": ?(\\d+).*", "$1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
  void settledCostsStopABusyClientAtItsBudget(String algorithm) throws IOException {
    backend.answering(
        request -> Wire.response(200, "ok", "Cost: " + request.target().substring(1)));
    startOne(
        "rate: 100000/365d, algorithm: %s, cost: { reserve: 0, settle: 'header:Cost' }"
            .formatted(algorithm));
    assertThat(admitted(500, "GET /1")).isEqualTo(500);

    assertThat(admitted(300, "GET /20000")).isEqualTo(5);
  }

  @Test
  void aWindowWhoseCostIsSettledIsDecidedInRedisEveryTime() throws IOException {
    startOne("rate: 100000/day, cost: { reserve: 1, settle: 'header:Cost' }");
    assertThat(admitted(300, "GET /")).isEqualTo(300);
    assertThat(metric("weir_store_calls_total")).isGreaterThanOrEqualTo(300);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
  void aResetDropsTheLeaseAndUsedLeavesOutUnspentPermits(String algorithm) throws IOException {
    startOne("rate: 100000/365d, algorithm: " + algorithm);
    assertThat(admitted(300, "GET /")).isEqualTo(300);
    Await.until("no refill is in flight", () -> used("GET") == 300);

    assertThat(used("DELETE")).isZero();
    assertThat(admitted(3, "GET /")).isEqualTo(3);
    Await.until("the three are counted", () -> used("GET") == 3);
  }
}
