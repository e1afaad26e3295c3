package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.testkit.RedisCluster;
import dev.weir.testkit.RedisSentinel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RedisTopologyTest extends LinkFixture {
  @Test
  void aDemotedPrimaryLeadsToTheNewOneWithOrWithoutSentinel() {
    RedisSentinel set = closing(RedisSentinel.start());
    RedisClient watched = up(set.url(), PATIENT);
    RedisClient direct = up(set.primary().url(), PATIENT);
    assertThat(count(watched, "k")).isEqualTo(1);
    set.swapRoles();
    Await.until("a call passes", () -> count(watched, "other") > 0);
    Await.until("a call passes", () -> count(direct, "other") > 0);
    assertThat(List.of(count(watched, "k"), count(direct, "k"))).containsExactly(2, 3);
    assertThat(set.replica().run("GET", "k")).isEqualTo("3");

    set.sentinel().kill();
    assertThat(count(watched, "k")).isEqualTo(4);
  }

  @Test
  void callsFollowAMovingSlotAndOutliveAnotherNode() {
    RedisCluster cluster = closing(RedisCluster.start());
    RedisClient link = up(cluster.url(), PATIENT);
    assertThat(link.isCluster()).isTrue();
    assertThat(link.slot("a{b}".getBytes(UTF_8))).isEqualTo(cluster.slot("b"));

    RedisClient.LuaScript both =
        link.script("redis.call('INCR', KEYS[1]) return tostring(redis.call('INCR', KEYS[2]))");
    byte[][] halfThere = {keys("{b}old")[0], keys("{b}new")[0]};
    AtomicInteger expected = new AtomicInteger(count(link, "b"));
    assertThat(count(link, "{b}old")).isEqualTo(1);
    List<CompletableFuture<byte[]>> split = new ArrayList<>();
    cluster.moveSlotOf(
        "b",
        () -> {
          split.add(link.run(both, halfThere).toCompletableFuture());
          assertThat(count(link, "b")).isEqualTo(expected.incrementAndGet());
        });
    assertThat(split.stream().map(call -> new String(call.join(), UTF_8)))
        .containsExactlyInAnyOrder("1", "2", "3");
    assertThat(log).isEmpty();

    Redis first = cluster.nodes().get(0);
    assertThat(cluster.owner("f")).isSameAs(first);
    first.kill();
    awaitLog(first.port() + " is unavailable");
    assertThat(link.isUp()).isFalse();
    assertThat(send(link, "f")).isCompletedExceptionally();
    assertThat(count(link, "b")).isEqualTo(expected.incrementAndGet());
    first.restart();
    awaitLog("is back");
    assertThat(count(link, "f")).isEqualTo(1);
    assertThat(log).hasSize(2);
  }
}
