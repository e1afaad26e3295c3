package dev.weir.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.Redis;
import dev.weir.testkit.RedisCluster;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ClusterTest extends SharedLimits {
  private static RedisCluster cluster;

  @BeforeAll
  static void startRedis() {
    cluster = RedisCluster.start();
  }

  @AfterAll
  static void stopRedis() {
    cluster.close();
  }

  @Override
  String url() {
    return cluster.url();
  }

  /** spring-cloud-gateway 248. */
  @Test
  void threeLimitsHoldWithBracesInKeysWhileTheirSlotsMove() throws IOException {
    startTwo(
        store(url(), PATIENT)
            + route(
                "all: { rate: 100/month }, team: { per: header:X-Team, rate: 60/day, burst: 60 },"
                    + " user: { per: header:X-User, rate: 40/h }"));
    String[] first = {"X-Team: {a}", "X-User: {a}}{"};
    AtomicInteger passed = new AtomicInteger(passing(2, "GET /", first));
    List<String> counters =
        cluster.nodes().stream()
            .flatMap(node -> node.run("KEYS", prefix + "*api/*").lines())
            .toList();
    assertThat(counters).hasSize(3).noneMatch(key -> key.contains("{a}"));
    for (String key : counters) {
      Redis before = cluster.owner(key);
      cluster.moveSlotOf(key, () -> passed.addAndGet(passing(2, "GET /", first)));
      assertThat(cluster.owner(key)).isNotSameAs(before);
    }
    assertThat(passed).hasValue(20);
    assertThat(passing(50, "GET /", first)).isEqualTo(20);
    assertThat(passing(50, "GET /", "X-Team: {a}", "X-User: {}")).isEqualTo(20);
    assertThat(passing(30, "GET /", "X-Team: {b}", "X-User: {b}")).isEqualTo(30);
    assertThat(passing(30, "GET /", "X-Team: {c}", "X-User: {c}")).isEqualTo(10);
  }
}
