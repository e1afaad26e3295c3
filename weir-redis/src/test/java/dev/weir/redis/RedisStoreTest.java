package dev.weir.redis;

import static dev.weir.limit.Algorithm.IN_FLIGHT;
import static dev.weir.limit.Algorithm.SLIDING_WINDOW;
import static dev.weir.limit.Algorithm.TOKEN_BUCKET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.Rate;
import dev.weir.share.SharedStore;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RedisStoreTest {
  private static Redis redis;
  private static Node one;
  private static Node other;

  @BeforeAll
  static void start() {
    redis = Redis.start();
    one = new Node(redis.url());
    other = new Node(redis.url());
  }

  @AfterAll
  static void stop() {
    one.close();
    other.close();
    redis.close();
  }

  @Test
  void theServiceOpensThisStore() {
    SharedStore.SharedStoreProvider opener =
        ServiceLoader.load(SharedStore.SharedStoreProvider.class).findFirst().get();
    try (SharedStore store = opener.open(Node.settings(redis.url(), Node.PATIENT), line -> {})) {
      assertThat(store).isInstanceOf(RedisStore.class);
    }
  }

  /** Kong 5790, Sentinel 957, bucket4j 603. */
  @ParameterizedTest
  @EnumSource
  void exactlyTheLimitPassesOfRequestsThatComeToTwoNodesAtOnce(Algorithm algorithm) {
    Limit limit = Limit.of("race", algorithm, 40);
    assertThat(Node.passTogether(List.of(one, other), 200, i -> new Charge[] {limit.charge(1)}))
        .isEqualTo(40);
  }

  @Test
  void oneTurnIsOneCallAndOneWakeUpAndIsDecidedInOrder() {
    Limit limit = Limit.of("turn", TOKEN_BUCKET, 60);
    List<Charge> charges = Stream.generate(() -> limit.charge(1)).limit(100).toList();
    Node.Turns turns = new Node.Turns();
    one.store.drain();
    long calls = one.store.calls();
    charges.forEach(charge -> turns.ask(one.store, charge));
    turns.await();

    assertThat(one.store.calls() - calls).isOne();
    assertThat(turns.stepsRun).as("one to send and one to hear").isEqualTo(2);
    assertThat(charges.subList(0, 60)).allMatch(Charge::held);
    assertThat(charges.subList(60, 100)).allMatch(Charge::violated);
  }

  @Test
  void aTurnTooLargeForOneCallIsStillCountedExactly() {
    Limit limit = Limit.of("flood", SLIDING_WINDOW, 3);
    assertThat(one.passes(20_000, i -> new Charge[] {limit.charge(1 + i % 1000)})).isEqualTo(3000);
  }

  @ParameterizedTest
  @EnumSource
  void theNextRequestSeesARefund(Algorithm algorithm) {
    Limit limit = Limit.of("refund", algorithm, 1);
    for (int i = 0; i < 50; i++) {
      Charge charge = limit.charge(1);
      assertThat(one.passes(charge)).isTrue();
      one.store.giveBack(charge, 0);
    }
  }

  @Test
  void aRefundGoesOutWithNoRequestBehindIt() {
    Limit limit = Limit.of("lone", SLIDING_WINDOW, 1);
    Charge charge = limit.charge(1);
    one.decide(charge);
    one.store.giveBack(charge, 0);
    Await.until("the key is gone", () -> redis.run("EXISTS", limit.key(1)).equals("0"));
  }

  @ParameterizedTest
  @EnumSource(names = "IN_FLIGHT", mode = EnumSource.Mode.EXCLUDE)
  void aRefusalWritesNothing(Algorithm algorithm) {
    Limit spent = Limit.of("spent", algorithm, 1);
    Limit roomy = Limit.of("roomy", algorithm, 100);
    one.decide(spent.charge(1));
    String digest = "return redis.sha1hex(redis.call('GET', KEYS[1]))";
    String before = redis.run("EVAL", digest, "1", spent.key(1));
    assertThat(one.passes(roomy.charge(1), spent.charge(1))).isFalse();
    assertThat(redis.run("EXISTS", roomy.key(1))).isEqualTo("0");
    assertThat(redis.run("EVAL", digest, "1", spent.key(1))).isEqualTo(before);
  }

  @Test
  void aKeyLivesUntilItIsWholeAndASecondMoreAtMost() {
    Rate rate = Rate.of(10, Duration.ofHours(10));
    Limit limit = Limit.of("life", TOKEN_BUCKET, rate, ZoneOffset.UTC);
    one.decide(limit.charge(1, 3));
    assertThat(Long.parseLong(redis.run("TTL", limit.key(1)))).isBetween(10_700L, 10_801L);

    Limit brief =
        Limit.of("brief", SLIDING_WINDOW, Rate.of(1, Duration.ofMillis(50)), ZoneOffset.UTC);
    assertThat(one.passes(brief.charge(1))).isTrue();
    Await.until("the key is gone", () -> redis.run("EXISTS", brief.key(1)).equals("0"));
  }

  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  void nodesWithDifferentCountsDuringARolloutShareWhatWasUsed(Algorithm algorithm) {
    Limit before = Limit.of("rollout", algorithm, 10);
    Limit after = Limit.of("rollout", algorithm, 20);
    int passed = 0;
    for (int i = 0; i < 30; i++) {
      passed += one.passes(before.charge(1)) ? 1 : 0;
      passed += other.passes(after.charge(1)) ? 1 : 0;
    }
    assertThat(passed).isEqualTo(20);
  }

  @Test
  void slotsThatEndWhileTheyAreRenewedAreNeitherLostNorFreedTwice() {
    Limit limit = Limit.of("churn", IN_FLIGHT, 2);
    assertThat(one.passes(limit.charge(1))).isTrue();
    for (int i = 0; i < 100; i++) {
      Charge charge = limit.charge(1);
      assertThat(one.passes(charge)).isTrue();
      assertThat(one.passes(limit.charge(1))).isFalse();
      one.store.receipts.renewSlots();
      // So that some end before the renewal leaves, some while it is out, and some after.
      LockSupport.parkNanos(i * 5000L);
      one.store.giveBack(charge, 0);
    }
  }

  @Test
  void closingFreesTheSlotsThatAreHeld() {
    Limit limit = Limit.of("closing", IN_FLIGHT, 1);
    try (Node leaving = new Node(redis.url())) {
      assertThat(leaving.passes(limit.charge(1))).isTrue();
    }
    assertThat(one.passes(limit.charge(1))).isTrue();
  }
}
