package dev.weir.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.testkit.RedisCluster;
import dev.weir.testkit.RedisSentinel;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** spring-cloud-gateway 1634, traefik 12091 and envoyproxy/ratelimit 1191. */
class OutageTest extends FleetFixture {
  private static final String BRIEF = "timeout: 1s";
  private static final String ROUTES =
      """
      routes:
        load:
          path: /load
          to: BACKEND
          limits:
            all: { rate: 100000/s, burst: 100000 }
            user: { per: header:X-User, rate: 5/s }
            open: { per: header:X-User, in_flight: 10 }
        local: { path: /local/*, to: BACKEND, limits: { l: { per: path, rate: 10/h } } }
        scarce: { path: /scarce, to: BACKEND, limits: { l: { rate: 1/h } } }
        allow: { path: /allow, to: BACKEND, limits: { l: { rate: 1/h, on_failure: allow } } }
        refuse: { path: /refuse, to: BACKEND, limits: { l: { rate: 1/h, on_failure: refuse } } }
      """;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachLimitDoesAsItWasToldUntilTheStoreIsBack(boolean frozen) throws IOException {
    Redis redis = closing(Redis.start());
    startTwo(store(redis.url(), frozen ? BRIEF : PATIENT) + ROUTES);
    Load load = new Load();
    if (frozen) {
      redis.freeze();
    } else {
      redis.kill();
    }
    awaitEach(0, "weir_store_up");

    assertThat(statuses(6, "GET /local/a")).containsExactly(200, 200, 200, 200, 200, 429);
    assertThat(passing(20, "GET /local/b")).isEqualTo(10);
    assertThat(passing(10, "GET /scarce")).isEqualTo(2);
    assertThat(passing(10, "GET /allow")).isEqualTo(10);
    Message refusal = ask("GET /refuse");
    assertThat(refusal.status()).isEqualTo(503);
    assertThat(refusal.header("Retry-After")).isNotNull();
    assertThat(admin("/readyz").status()).isEqualTo(200);
    double calls = metric("weir_store_calls_total");
    load.awaitMore();
    assertThat(metric("weir_store_calls_total"))
        .as("calls that waited")
        .isPositive()
        .isEqualTo(calls);

    if (frozen) {
      redis.thaw();
    } else {
      redis.restart();
    }
    awaitEach(1, "weir_store_up");
    assertThat(metric("weir_store_nodes")).isEqualTo(2);
    assertThat(load.stop().keySet()).isSubsetOf(200, 429);
    assertSharedAgain();
    assertThat(passing(4, "GET /refuse")).isEqualTo(1);
  }

  @Test
  void gatewaysStartWithoutTheStoreAndShareOnceItComes() throws IOException {
    Redis redis = closing(Redis.start());
    redis.kill();
    String policy = store(redis.url(), PATIENT + ", on_failure: refuse") + ROUTES;
    join(policy, Clock.system());
    join(policy, Clock.system());
    assertThat(admin("/readyz").status()).isEqualTo(200);
    assertThat(ask("GET /scarce").status()).isEqualTo(503);
    assertThat(passing(4, "GET /allow")).isEqualTo(4);
    redis.restart();
    awaitEach(1, "weir_store_up");
    assertSharedAgain();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theCountHoldsThroughAFailoverUnderLoad(boolean primaryDies) throws IOException {
    RedisSentinel set = closing(RedisSentinel.start());
    startTwo(store(set.url(), PATIENT) + ROUTES);
    assertThat(passing(6, "GET /local/a")).isEqualTo(6);
    Load load = new Load();
    if (primaryDies) {
      set.killPrimary();
      Await.until("a failover", () -> set.replica().run("ROLE").startsWith("master"));
    } else {
      set.swapRoles();
      load.awaitMore();
    }
    assertTheCountHeld(load);
  }

  @Test
  void theCountHoldsThroughAClustersFailoverUnderLoad() throws IOException {
    RedisCluster cluster = closing(RedisCluster.start());
    startTwo(store(cluster.url(), PATIENT) + ROUTES);
    assertThat(passing(6, "GET /local/a")).isEqualTo(6);
    Redis primary =
        cluster.nodes().stream()
            .filter(node -> !node.run("KEYS", "*local/l*").isEmpty())
            .findFirst()
            .orElseThrow();
    Redis replica = closing(cluster.startReplicaOf(primary));
    Load load = new Load();
    primary.kill();
    awaitEach(0, "weir_store_up");
    assertThat(replica.run("CLUSTER", "FAILOVER", "TAKEOVER")).isEqualTo("OK");
    assertTheCountHeld(load);
  }

  @Test
  void aDeadClusterNodeTakesOnlyItsOwnKeysAway() throws IOException {
    RedisCluster cluster = closing(RedisCluster.start());
    startTwo(store(cluster.url(), PATIENT) + ROUTES);
    assertThat(passing(2, "GET /refuse")).isEqualTo(1);
    List<Redis> others =
        cluster.nodes().stream().filter(node -> node.run("KEYS", "*refuse/l*").isEmpty()).toList();
    Load load = new Load();
    others.get(0).kill();
    awaitEach(0, "weir_store_up");
    reload(
        store(cluster.url(), PATIENT) + ROUTES.replace("1/h, on_failure: r", "3/h, on_failure: r"));
    assertThat(passing(6, "GET /refuse")).isEqualTo(2);
    others.get(0).restart();
    awaitEach(1, "weir_store_up");
    assertThat(load.stop().keySet()).isSubsetOf(200, 429);
    assertSharedAgain();
  }

  private void assertTheCountHeld(Load load) {
    awaitEach(1, "weir_store_up");
    assertThat(load.stop().keySet()).isSubsetOf(200, 429);
    assertThat(passing(20, "GET /local/a")).isEqualTo(4);
    assertSharedAgain();
  }

  /** One node spends more than its share, and the other finds the rest. */
  private void assertSharedAgain() {
    assertThat(statuses(8, "GET /local/again")).containsOnly(200);
    assertThat(passing(10, "GET /local/again")).isEqualTo(2);
  }
}
