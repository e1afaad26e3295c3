package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two engines on one Redis, whose own traffic would give them different rates. */
class DisagreeingNodesTest {
  private final Random random = new Random(3);
  private Door door;

  private CompiledPolicy node(String policy, CounterStore store) throws PolicyException {
    return new Engine(door.clock)
        .apply(PolicyLoader.load(policy, "weir.yaml", name -> null).policy(), store);
  }

  /** Spreads the requests over the nodes at random, and gives how many each passed. */
  private int[] run(int seconds, int perSecond, CompiledPolicy... nodes) {
    int[] passed = new int[nodes.length];
    for (int i = 0; i < seconds * perSecond; i++) {
      int node = random.nextInt(nodes.length);
      door.compiled = nodes[node];
      passed[node] += door.passes(1, anyone());
      door.pass(ofMillis(1000 / perSecond));
    }
    return passed;
  }

  @ParameterizedTest
  @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
  void aColdNodeNeitherSlowsTheFleetNorAddsToItsRate(String algorithm) throws Exception {
    String policy = Door.limits("l: { rate: 20/s, warm_up: 20s, algorithm: " + algorithm + " }");
    door = new Door(Door.Answers.FROM_REDIS, policy);
    CompiledPolicy warm = door.compiled;
    run(20, 1, warm);
    run(2, 100, warm);
    int[] passed = run(4, 100, node(policy, door.store), warm);
    assertThat(passed[0]).isBetween(1, 26);
    assertThat(passed[0] + passed[1]).isBetween(78, 81);
  }

  @Test
  void aColdNodeTakesOnlyItsShareOfOneCounterButAllOfAKeys() throws Exception {
    door = new Door(Door.Answers.AT_ONCE, Door.limits());
    CounterStore fourNodes =
        new CounterStore() {
          @Override
          public boolean charge(Charge[] charges, int count, long now, ChargeListener listener) {
            return CounterStore.memory().charge(charges, count, now, listener);
          }

          @Override
          public void giveBack(Charge charge, long now) {
            CounterStore.memory().giveBack(charge, now);
          }

          @Override
          public void settle(Charge charge, long cost, long now) {
            CounterStore.memory().settle(charge, cost, now);
          }

          @Override
          public void adjust(Charge charge, long permits, long now) {
            CounterStore.memory().adjust(charge, permits, now);
          }

          @Override
          public int nodes() {
            return 4;
          }
        };
    door.compiled = node(Door.limits("l: { rate: 400/s, warm_up: 20s }"), fourNodes);
    assertThat(door.passes(400)).isEqualTo(10);
    door.compiled = node(Door.limits("l: { per: ip, rate: 400/s, warm_up: 20s }"), fourNodes);
    assertThat(door.passes(400)).isEqualTo(40);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
  void aNodeThatStartsDuringASaleJoinsTheSurgeAndLeavesWithIt(String algorithm) throws Exception {
    String policy = surge("algorithm: " + algorithm);
    CompiledPolicy first = startSale(policy);
    CompiledPolicy newcomer = node(policy, door.store);
    int[] passed = run(4, 200, first, newcomer);
    assertThat(level(newcomer)).isEqualTo(3);
    assertThat(passed[1]).isGreaterThan(25);
    assertThat(passed[0] + passed[1]).isBetween(100, 150);

    run(8, 10, first, newcomer);
    assertThat(level(first)).isEqualTo(1);
    assertThat(level(newcomer)).isEqualTo(1);
  }

  @Test
  void aSurgeDoesNotOutlastTheOnlyNodeThatSawTheCrowd() throws Exception {
    startSale(surge("burst: 10"));
    CompiledPolicy newcomer = node(surge("burst: 10"), door.store);
    run(1, 10, newcomer);
    assertThat(level(newcomer)).isEqualTo(3);
    run(4, 10, newcomer);
    assertThat(level(newcomer)).isEqualTo(1);
  }

  @Test
  void troubleOnOneNodeEndsTheSurgeOnAll() throws Exception {
    CompiledPolicy first = startSale(surge("burst: 10"));
    CompiledPolicy newcomer = node(surge("burst: 10"), door.store);
    for (int i = 0; i < 300; i++) {
      door.compiled = i % 3 == 0 ? first : newcomer;
      door.send(anyone()).answer(i % 3 == 0 ? 200 : 500);
      door.pass(ofMillis(10));
    }
    assertThat(level(first)).isEqualTo(1);
    assertThat(level(newcomer)).isEqualTo(1);
    assertThat(door.warnings).last().asString().endsWith("finds the upstream unhealthy");
  }

  @Test
  void anIdleNodesOldTroubleHoldsNobodyBack() throws Exception {
    CompiledPolicy first = startSale(surge("burst: 10"));
    CompiledPolicy drained = node(surge("burst: 10"), door.store);
    door.compiled = drained;
    for (int i = 0; i < 20; i++) {
      door.send(anyone()).answer(500);
      door.pass(ofMillis(100));
    }
    for (int second = 0; second < 14; second++) {
      run(1, 100, first);
      assertThat(level(drained)).isEqualTo(1);
    }
    assertThat(door.warnings).anyMatch(line -> line.endsWith("finds the upstream unhealthy"));
    assertThat(level(first)).isEqualTo(3);
  }

  @Test
  void aLimitThatEachNodeCountsForItselfFollowsNobody() throws Exception {
    CompiledPolicy first = startSale(surge("scope: node"));
    CompiledPolicy newcomer = node(surge("scope: node"), door.store);
    run(2, 200, first, newcomer);
    assertThat(level(first)).isEqualTo(3);
    assertThat(level(newcomer)).isEqualTo(1);
  }

  private static String surge(String more) {
    return Door.limits("l: { rate: 10/s, surge: { rate: 30/s, window: 2s }, " + more + " }");
  }

  private CompiledPolicy startSale(String policy) {
    door = new Door(Door.Answers.FROM_REDIS, policy);
    CompiledPolicy first = door.compiled;
    run(8, 10, first);
    run(4, 100, first);
    assertThat(level(first)).isEqualTo(3);
    return first;
  }

  private Door.Get anyone() {
    return get("/").from("10.0." + random.nextInt(250) + "." + random.nextInt(250));
  }

  private double level(CompiledPolicy node) {
    double level = node.limits().get(0).scale().level(door.nanos());
    door.pass(Duration.ZERO);
    return level;
  }
}
