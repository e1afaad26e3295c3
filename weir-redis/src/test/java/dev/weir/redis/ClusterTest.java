package dev.weir.redis;

import static dev.weir.limit.Algorithm.FIXED_WINDOW;
import static dev.weir.limit.Algorithm.SLIDING_WINDOW;
import static dev.weir.limit.Algorithm.TOKEN_BUCKET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.testkit.Redis;
import dev.weir.testkit.RedisCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On three primaries. The fingerprints 1, 7 and 14 lie on one each. */
class ClusterTest {
  private static RedisCluster cluster;
  private static Node one;
  private static Node other;

  @BeforeAll
  static void start() {
    cluster = RedisCluster.start();
    one = new Node(cluster.url());
    other = new Node(cluster.url());
  }

  @AfterAll
  static void stop() {
    one.close();
    other.close();
    cluster.close();
  }

  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  void exactlyTheLimitPassesWhenTwoNodesRaceForThreeEqualLimits(Algorithm algorithm) {
    Limit a = Limit.of("a", algorithm, 40);
    Limit b = Limit.of("b", SLIDING_WINDOW, 40);
    Limit c = Limit.of("c", TOKEN_BUCKET, 40);
    long run = 16L * algorithm.ordinal();
    IntFunction<Charge[]> request =
        i -> new Charge[] {c.charge(run + 14), b.charge(run + 7), a.charge(run + 1)};
    assertThat(Node.passTogether(List.of(one, other), 200, request)).isEqualTo(40);
  }

  /** envoyproxy/ratelimit 190. */
  @ParameterizedTest
  @ValueSource(longs = {10, 5000})
  void aRefusedRequestCostsItsOtherLimitsNothing(long allowance) {
    Limit user = Limit.of("user" + allowance, SLIDING_WINDOW, 2);
    Limit tenant = Limit.of("tenant" + allowance, FIXED_WINDOW, allowance);
    assertThat(one.passes(50, i -> new Charge[] {tenant.charge(1), user.charge(7)})).isEqualTo(2);
    Charge next = tenant.charge(1);
    one.decide(next);
    assertThat(next.remaining()).isEqualTo(allowance - 3);
  }

  @Test
  void roomyLimitsAreAllTakenInOneRoundAndATurnSharesItsCalls() {
    Limit limit = Limit.of("roomy", TOKEN_BUCKET, 1_000_000);
    one.store.drain();
    long calls = one.store.calls();
    assertThat(
            one.passes(50, i -> new Charge[] {limit.charge(1), limit.charge(7), limit.charge(14)}))
        .isEqualTo(50);
    assertThat(one.store.calls() - calls).isEqualTo(3);
  }

  /** spring-cloud-gateway 248. */
  @Test
  void noNameChoosesASlotAndKeysSpreadOverEveryNode() {
    Limit plain = Limit.of("plain", TOKEN_BUCKET, 1);
    Limit braces = Limit.of("{x}", TOKEN_BUCKET, 1);
    RedisLimitKeys family = new RedisLimitKeys("{p}", braces.space(), RedisStore.LEASE);
    List<Redis> owners = new ArrayList<>();
    for (long key = 16; key < 32; key++) {
      assertThat(one.store.client.slot(family.key(key))).isEqualTo(cluster.slot(plain.key(key)));
      assertThat(one.passes(braces.charge(key))).isTrue();
      owners.add(cluster.owner(braces.key(key)));
    }
    assertThat(cluster.nodes()).allMatch(node -> Collections.frequency(owners, node) >= 4);
  }

  @Test
  void countsHoldWhileASlotMoves() {
    Limit a = Limit.of("moving", SLIDING_WINDOW, 100);
    Limit b = Limit.of("staying", TOKEN_BUCKET, 100);
    AtomicInteger passed = new AtomicInteger();
    Runnable request = () -> passed.addAndGet(one.passes(a.charge(3), b.charge(14)) ? 1 : 0);
    request.run();
    cluster.moveSlotOf(a.key(3), request);
    assertThat(other.passes(200, i -> new Charge[] {a.charge(3), b.charge(14)}))
        .isEqualTo(100 - passed.get());
  }
}
