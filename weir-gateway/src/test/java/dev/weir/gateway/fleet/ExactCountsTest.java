package dev.weir.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.testkit.RedisCluster;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that goes wrong with Redis gives a client a second allowance. */
class ExactCountsTest extends FleetFixture {
  private static final String DAILY = "l: { per: 'header:K', rate: 20/day }";

  private void startOne(String policy) throws IOException {
    join(policy, Clock.system());
    awaitEach(1, "weir_store_up");
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "allow"})
  void whatPassesInAnOutageIsChargedAfterwards(String onFailure) throws IOException {
    Redis redis = closing(Redis.start());
    startOne(store(redis.url(), "timeout: 1s, on_failure: " + onFailure) + route(DAILY));
    assertThat(passing(5, "GET /", "K: a")).isEqualTo(5);
    redis.freeze();
    assertThat(passing(3, "GET /", "K: times-out")).isEqualTo(3);
    awaitEach(0, "weir_store_up");
    assertThat(passing(9, "GET /", "K: a")).isEqualTo(9);
    assertThat(metric("weir_store_failures_total")).isGreaterThanOrEqualTo(9);
    redis.thaw();
    awaitEach(1, "weir_store_up");
    assertThat(passing(20, "GET /", "K: a")).isEqualTo(6);
  }

  @Test
  void whatPassesDuringAPauseIsNotLostWithTheConnections() throws IOException {
    Redis redis = closing(Redis.start());
    startOne(store(redis.url(), "timeout: 1s") + route(DAILY));
    assertThat(passing(5, "GET /", "K: a")).isEqualTo(5);
    redis.run("CLIENT", "PAUSE", "60000", "WRITE");
    assertThat(passing(4, "GET /", "K: a")).isEqualTo(4);
    awaitEach(0, "weir_store_up");
    redis.run("CLIENT", "KILL", "TYPE", "normal");
    redis.run("CLIENT", "UNPAUSE");
    awaitEach(1, "weir_store_up");
    assertThat(passing(20, "GET /", "K: a")).isEqualTo(11);
  }

  private boolean isDownAfterARequest() {
    ask("GET /", "K: other");
    return metric("weir_store_up") == 0;
  }

  @Test
  void aSpentClientStaysSpentWhileRedisIsAway() throws IOException {
    Redis redis = closing(Redis.start());
    startTwo(store(redis.url(), PATIENT) + route(DAILY));
    assertThat(passing(24, "GET /", "K: spent")).isEqualTo(20);
    redis.kill();
    awaitEach(0, "weir_store_up");
    assertThat(passing(20, "GET /", "K: spent")).isZero();
    assertThat(passing(30, "GET /", "K: new")).isEqualTo(20);
  }

  @Test
  void aBudgetThatASettledCostHasSpentStaysSpentWithoutRedis() throws IOException {
    Redis redis = closing(Redis.start());
    backend.answering(request -> Wire.response(200, "", "X-Used: 100"));
    startOne(
        store(redis.url(), PATIENT)
            + "routes: { api: { to: BACKEND, limits: { l: { rate: 100/day, cost: { reserve: 5, settle: 'header:X-Used' } } } } }");
    assertThat(ask("GET /").status()).isEqualTo(200);
    redis.kill();
    awaitEach(0, "weir_store_up");
    assertThat(passing(3, "GET /")).isZero();
  }

  @Test
  void aRateOfZeroRefusesWithoutTheStore() throws IOException {
    Redis redis = closing(Redis.start());
    redis.kill();
    join(store(redis.url(), "on_failure: allow") + route("l: { rate: 0/s }"), Clock.system());
    assertThat(passing(3, "GET /")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"noeviction", "allkeys-lru"})
  void inventedKeysNeitherFillRedisNorForgiveAnyone(String eviction) throws IOException {
    Redis redis = closing(Redis.start("maxmemory-policy " + eviction));
    redis.run("CONFIG", "SET", "maxmemory", "" + (usedMemory(redis) + 900_000) * 5 / 4);
    startOne(store(redis.url(), PATIENT + ", on_failure: refuse") + route(DAILY));
    assertThat(passing(21, "GET /", "K: spent")).isEqualTo(20);

    Wire inventor = closing(Wire.from("127.0.0.9", portOf(0)));
    for (int i = 0; i < 8000; i++) {
      assertThat(inventor.ask("GET /", "K: " + i).status()).isIn(200, 429);
    }

    assertThat(metric("weir_limit_overflow_total")).isPositive();
    assertThat(passing(3, "GET /", "K: spent")).isZero();
    assertThat(passing(21, "GET /", "K: newcomer")).isEqualTo(20);
    assertThat(redis.run("INFO", "stats")).contains("evicted_keys:0");
  }

  @Test
  void maxKeysBoundsTheKeysInRedis() throws IOException {
    Redis redis = closing(Redis.start());
    startOne("max_keys: 1000\n" + store(redis.url(), PATIENT) + route(DAILY));
    Wire inventor = closing(Wire.from("127.0.0.9", portOf(0)));
    for (int i = 0; i < 4000; i++) {
      inventor.ask("GET /", "K: " + i);
    }
    assertThat(Integer.parseInt(redis.run("DBSIZE"))).isLessThan(1100);
    assertThat(passing(21, "GET /", "K: newcomer")).isEqualTo(20);
  }

  @Test
  void aFullRedisStillCountsTheKeysThatItHas() throws IOException {
    Redis redis = closing(Redis.start());
    startTwo(store(redis.url(), PATIENT + ", on_failure: refuse") + route(DAILY));
    assertThat(passing(10, "GET /", "K: known")).isEqualTo(10);
    redis.run("CONFIG", "SET", "maxmemory", "1");

    assertThat(ask("GET /", "K: new").status()).isEqualTo(503);
    assertThat(passing(20, "GET /", "K: known")).isEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "allow"})
  void whatPassesWhileRedisIsFullIsChargedOnceItHasRoom(String onFailure) throws IOException {
    Redis redis = closing(Redis.start());
    startOne(store(redis.url(), PATIENT + ", on_failure: " + onFailure) + route(DAILY));
    redis.run("CONFIG", "SET", "maxmemory", "1");
    assertThat(passing(15, "GET /", "K: a")).isEqualTo(15);

    redis.run("CONFIG", "SET", "maxmemory", "0");
    Await.until("Redis has the counter", () -> !redis.run("KEYS", "*api/l*").isBlank());
    assertThat(passing(20, "GET /", "K: a")).isEqualTo(5);
  }

  @Test
  void theStoreIsNotUpWhileRedisIsFull() throws IOException {
    Redis redis = closing(Redis.start());
    startOne(store(redis.url(), PATIENT) + route(DAILY));
    redis.run("CONFIG", "SET", "maxmemory", "1");
    ask("GET /", "K: new");
    awaitEach(0, "weir_store_up");
    redis.run("CONFIG", "SET", "maxmemory", "0");
    awaitEach(1, "weir_store_up");
  }

  @Test
  void anAddressMayBringManyKeysUntilRedisIsNearlyFull() throws IOException {
    Redis redis = closing(Redis.start());
    redis.run("SETRANGE", "ballast", "20000000", "x");
    redis.run("CONFIG", "SET", "maxmemory", "" + usedMemory(redis) * 100 / 85);
    startOne(store(redis.url(), PATIENT) + route("l: { per: 'header:K', rate: 1/day }"));
    Wire office = closing(Wire.from("127.0.0.9", portOf(0)));
    for (int user = 0; user < 1000; user++) {
      assertThat(office.ask("GET /", "K: " + user).status()).as("user %d", user).isEqualTo(200);
    }

    AtomicInteger users = new AtomicInteger(1000);
    IntSupplier newUser = () -> office.ask("GET /", "K: " + users.incrementAndGet()).status();
    redis.run("CONFIG", "SET", "maxmemory", "" + (usedMemory(redis) + 500_000));
    Await.until("new users share a counter", () -> newUser.getAsInt() == 429);
    redis.run("CONFIG", "SET", "maxmemory", "" + usedMemory(redis) * 100 / 85);
    Await.until("new users have their own again", () -> newUser.getAsInt() == 200);
  }

  @Test
  void evenlyLoadedNodesThatUseUpAWindowInAnOutageStayWithinItsCount() throws IOException {
    Redis redis = closing(Redis.start());
    String policy = store(redis.url(), PATIENT) + route("l: { rate: 1000/h }");
    join(policy, Clock.system());
    startTwo(policy);
    assertThat(passing(600, "GET /")).isEqualTo(600);
    redis.kill();
    awaitEach(0, "weir_store_up");
    assertThat(passing(480, "GET /")).isBetween(330, 400);
  }

  @Test
  void aClusterThatRefusesToListItsSlotsStillCountsExactly() throws IOException {
    RedisCluster cluster = closing(RedisCluster.start());
    for (Redis node : cluster.nodes()) {
      node.run("ACL", "SETUSER", "weir", "on", ">pw", "~*", "+@all", "-cluster");
    }
    String url = cluster.nodes().get(0).url().replace("//", "//weir:pw@");
    startTwo(
        store(url, PATIENT + ", on_failure: allow")
            + route("all: { rate: 50/h }, l: { per: 'header:K', rate: 2/h }"));
    for (int key = 0; key < 20; key++) {
      assertThat(passing(4, "GET /", "K: " + key)).isEqualTo(2);
    }
    assertThat(metric("weir_store_failures_total")).isZero();
    assertThat(cluster.nodes()).noneMatch(node -> node.run("DBSIZE").equals("0"));
  }

  @Test
  void theStoreIsNotUpWhileItsCallsFail() throws IOException {
    Redis redis = closing(Redis.start());
    startOne(store(redis.url(), PATIENT) + route(DAILY));
    redis.run("ACL", "SETUSER", "default", "-get", "-mget");
    Await.until("the store is down", () -> isDownAfterARequest());
    redis.run("ACL", "SETUSER", "default", "+@all");
    Await.until("the store is up", () -> !isDownAfterARequest());
  }

  @Test
  void aBusyGlobalLimitDoesNotSendEveryRequestToItsPrimary() throws IOException {
    RedisCluster cluster = closing(RedisCluster.start());
    startOne(
        store(cluster.url(), PATIENT)
            + route("all: { rate: 1000000/day }, l: { per: 'header:K', rate: 2/h }"));
    Wire client = connect();
    for (int i = 0; i < 3000; i++) {
      assertThat(client.ask("GET /", "K: " + i).status()).isEqualTo(200);
    }
    assertThat(metric("weir_store_calls_total")).as("one for each key").isLessThan(3600);
  }

  private static long usedMemory(Redis redis) {
    return Long.parseLong(
        redis.run("INFO", "memory").replaceAll("(?s).*used_memory:(\\d+).*", "$1"));
  }
}
