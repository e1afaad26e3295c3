package dev.weir.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.weir.gateway.Gateway;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;

class SingleServerTest extends SharedLimits {
  private static Redis redis;

  @BeforeAll
  static void startRedis() {
    redis = Redis.start();
  }

  @AfterAll
  static void stopRedis() {
    redis.close();
  }

  @Override
  String url() {
    return redis.url();
  }

  @Test
  void aReloadMovesTheCountsToAnotherStoreAndBack() throws IOException {
    Redis other = closing(Redis.startTls("requirepass secret"));
    String limit = route("l: { rate: 4/h }");
    startTwo(store(url(), PATIENT) + limit);
    assertThat(passing(3, "GET /")).isEqualTo(3);
    reload(
        store(other.url().replace("//", "//:secret@"), PATIENT + ", ca: " + other.certificate())
            + limit);
    awaitEach(1, "weir_store_up");
    assertThat(passing(10, "GET /")).isEqualTo(4);
    reload(limit);
    assertThat(passing(10, "GET /")).isEqualTo(8);
    assertThat(admin("/metrics").body()).doesNotContain("weir_store_up");
    reload(store(url(), PATIENT) + limit);
    assertThat(passing(10, "GET /")).isEqualTo(1);
  }

  @Test
  void aReloadWithAMissingAuthorityChangesNothing() throws IOException {
    String limit = route("l: { rate: 4/h }");
    startTwo(store(url(), PATIENT) + limit);
    assertThatIOException()
        .isThrownBy(
            () -> reload(store("rediss://127.0.0.1:" + redis.port(), "ca: none.pem") + limit))
        .withMessageContaining("none.pem");
    assertThat(passing(10, "GET /")).isEqualTo(4);
  }

  /** Were these to change, an upgrade would forgive every caller. */
  @Test
  void countersHaveTheKeysOfFormatOne() throws IOException {
    startTwo(
        "store: { redis: \"%s\", prefix: shop, secret: pepper, %s }\n".formatted(url(), PATIENT)
            + route(
                "all: { rate: 9/month }, ip: { per: ip, rate: 9/h },"
                    + " user: { per: header:X-User, rate: 9/day, burst: 9 }"));
    assertThat(passing(2, "GET /", "X-User: ann")).isEqualTo(2);
    assertThat(redis.run("KEYS", "shop:1:{*").lines())
        .containsExactlyInAnyOrder(
            "shop:1:{acd}:api/user:3b8b2eaefc19bc58:75cf1199da302dc7",
            "shop:1:{dni}:api/ip:64ed09eb9d0b5736:2ef98ce053b3b844",
            "shop:1:{dni}:api/all:21269c329cba9674:0000000000000000");
  }

  @Test
  void scriptsFlushedUnderLoadLoseNoCount() throws IOException {
    String policy = store(url(), PATIENT) + route("l: { rate: 1000000/month }");
    startTwo(policy);
    Load load = new Load();
    for (int i = 0; i < 5; i++) {
      redis.run("SCRIPT", "FLUSH");
      load.awaitMore();
    }
    var statuses = load.stop();
    assertThat(statuses).containsOnlyKeys(200);
    nodes.forEach(Gateway::close);
    nodes.clear();
    join(policy, Clock.system());
    awaitEach(1, "weir_store_up");
    assertThat(askNode(0, "GET /").header("X-RateLimit-Remaining"))
        .isEqualTo("" + (1_000_000 - statuses.get(200) - 1));
  }
}
