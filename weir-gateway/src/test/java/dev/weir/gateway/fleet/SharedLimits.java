package dev.weir.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds across two gateways on every kind of healthy Redis. */
abstract class SharedLimits extends FleetFixture {
  private static final List<String> COUNTING = List.of("sliding", "bucket", "fixed");

  abstract String url();

  /** A route for each algorithm. With so short a wait, the leaky bucket queues nobody. */
  private String everyAlgorithm(int count) {
    return store(url(), PATIENT)
        + """
        routes:
          sliding: { path: /sliding, to: BACKEND, limits: { l: { rate: COUNT/h } } }
          bucket: { path: /bucket, to: BACKEND, limits: { l: { rate: COUNT/day, burst: COUNT } } }
          fixed: { path: /fixed, to: BACKEND, limits: { l: { rate: COUNT/month } } }
          leaky:
            path: /leaky
            to: BACKEND
            limits: { l: { rate: COUNT/day, algorithm: leaky-bucket, wait: 1s } }
        """
            .replace("COUNT", "" + count);
  }

  /** envoyproxy/ratelimit 190, gubernator 45. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "user: { per: header:X-User, rate: 2/h }, tenant: { rate: 10/h }",
        "tenant: { rate: 10/h }, user: { per: header:X-User, rate: 2/h }",
        "user: { per: header:X-User, rate: 2/h }, tenant: { rate: 10/day, burst: 10 }"
      })
  void aRefusedUserCostsTheTenantNothing(String limits) throws IOException {
    startTwo(store(url(), PATIENT) + route(limits));
    assertThat(passing(50, "GET /", "X-User: greedy")).isEqualTo(2);
    int others = 0;
    for (int i = 0; i < 10; i++) {
      others += askNode(i, "GET /", "X-User: " + i).status() == 200 ? 1 : 0;
    }
    assertThat(others).isEqualTo(8);
  }

  /** envoyproxy/ratelimit 185. */
  @Test
  void aChangedCountKeepsWhatWasUsed() throws IOException {
    startTwo(everyAlgorithm(10));
    COUNTING.forEach(path -> assertThat(passing(50, "GET /" + path)).as(path).isEqualTo(10));
    assertThat(passing(4, "GET /leaky")).isEqualTo(1);
    reload(everyAlgorithm(20));
    COUNTING.forEach(path -> assertThat(passing(50, "GET /" + path)).as(path).isEqualTo(10));
    assertThat(passing(4, "GET /leaky")).isZero();
    reload(everyAlgorithm(5));
    for (String path : COUNTING) {
      Message refusal = askNode(0, "GET /" + path);
      assertThat(refusal.status()).as(path).isEqualTo(429);
      assertThat(refusal.header("X-RateLimit-Remaining")).as(path).isEqualTo("0");
    }
  }

  /** Kong 5790, Sentinel 957, bucket4j 603. */
  @Test
  void requestsAtOnceOverTwoNodesAreCountedExactly() throws IOException {
    startTwo(everyAlgorithm(40));
    COUNTING.forEach(path -> assertThat(passingAtOnce(400, "GET /" + path)).as(path).isEqualTo(40));
    assertThat(passingAtOnce(400, "GET /leaky")).isEqualTo(1);
  }

  /** traefik 13706. */
  @Test
  void routesShareTheirGroupsLimitAndNotTheirOwn() throws IOException {
    startTwo(
        store(url(), PATIENT)
            + """
            groups: { pair: { limits: { l: { rate: 3/h } } } }
            routes:
              a: { path: /a, group: pair, to: BACKEND }
              b: { path: /b, group: pair, to: BACKEND }
              c: { path: /c, to: BACKEND, limits: { l: { rate: 3/h } } }
              d: { path: /d, to: BACKEND, limits: { l: { rate: 3/h } } }
            """);
    assertThat(List.of("a", "b", "c", "d").stream().map(path -> passing(6, "GET /" + path)))
        .containsExactly(3, 0, 3, 3);
  }

  /** spring-cloud-gateway 2412. */
  @Test
  void aNodesOwnClockIssuesNoPermits() throws IOException {
    AtomicLong skewMillis = new AtomicLong(10_000);
    join(everyAlgorithm(6), Clock.system());
    join(
        everyAlgorithm(6),
        new Clock() {
          @Override
          public long nanos() {
            return Clock.system().nanos() + Duration.ofDays(40).toNanos();
          }

          @Override
          public long epochMillisAt(long nanos) {
            return System.currentTimeMillis() + skewMillis.get();
          }
        });
    awaitEach(1, "weir_store_up");
    for (String path : COUNTING) {
      skewMillis.set(10_000);
      assertThat(passing(2, "GET /" + path)).as(path).isEqualTo(2);
      skewMillis.set(Duration.ofDays(40).toMillis());
      assertThat(passing(2, "GET /" + path)).as(path).isEqualTo(2);
      skewMillis.set(Duration.ofDays(-40).toMillis());
      assertThat(passing(10, "GET /" + path)).as(path).isEqualTo(2);
    }
  }

  @Test
  void slotsInFlightAreSharedAndTheirRefusalCostsNoQuota() throws IOException {
    serveStreams();
    startTwo(store(url(), PATIENT) + route("open: { in_flight: 2 }, quota: { rate: 3/h }"));
    Wire first = hold(portOf(0), "a");
    hold(portOf(1), "b");
    assertThat(passing(6, "GET /")).isZero();
    first.close();
    Await.until("the other node finds the slot", () -> askNode(1, "GET /").status() == 200);
    assertThat(passing(6, "GET /")).isZero();
  }

  @Test
  void aNodesOwnLimitAndTheFleetsAreChargedTogetherOrNotAtAll() throws IOException {
    startTwo(
        store(url(), PATIENT)
            + route("own: { rate: 3/h, scope: node }, user: { per: header:X-User, rate: 2/h }"));
    assertThat(statuses(5, "GET /", "X-User: a")).containsExactly(200, 200, 429, 429, 429);
    assertThat(statuses(5, "GET /", "X-User: b")).containsExactly(200, 429, 429, 429, 429);
    gateway = nodes.get(0);
    assertThat(statuses(2, "GET /", "X-User: b")).containsExactly(200, 429);
    assertThat(statuses(2, "GET /", "X-User: c")).containsExactly(200, 200);
    assertThat(ask("GET /", "X-User: d").status()).isEqualTo(429);
  }
}
