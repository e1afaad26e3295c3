package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.scale.learn.LearnedRate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Engines on one Redis, each of which sees a part of a learning limit's traffic. */
class LearningFleetTest {
  private static final long STEP_MILLIS = 300_000;

  private final List<CompiledPolicy> nodes = new ArrayList<>();
  private Door door;
  private String policy;

  private void start(int count, String keys) throws PolicyException {
    policy = Door.limits("l: { rate: 200/min, learn: { min: 1, max: 900 }, " + keys + " }");
    door = new Door(Door.Answers.FROM_REDIS, policy);
    toNextStep();
    for (int i = 0; i < count; i++) {
      join();
    }
    tick(1);
  }

  private void join() throws PolicyException {
    nodes.add(
        new Engine(door.clock)
            .apply(PolicyLoader.load(policy, "weir.yaml", name -> null).policy(), door.store));
  }

  private void toNextStep() {
    long millis = door.clock.epochMillisAt(door.nanos());
    door.pass(Duration.ofMillis(STEP_MILLIS - millis % STEP_MILLIS));
  }

  private LearnedRate learned(int node) {
    return nodes.get(node).limits().get(0).learned();
  }

  private void tick(int times) {
    for (int i = 0; i < times; i++) {
      for (int node = 0; node < nodes.size(); node++) {
        learned(node).catchUp(door.nanos());
      }
      door.pass(Duration.ofSeconds(2));
    }
  }

  private void send(int clients, int each, IntUnaryOperator nodeOfRequest) {
    for (int i = 0; i < clients * each; i++) {
      door.compiled = nodes.get(nodeOfRequest.applyAsInt(i));
      door.passes(1, get("/").from("11.0.0." + i / each));
    }
  }

  @ParameterizedTest
  @CsvSource({"cost: 1, 1, 72", "per: ip, 1, 12", "per: ip, 12, 12"})
  void everyNodeRecordsTheWholeUseHoweverItIsSpread(String keys, int run, double whole)
      throws Exception {
    start(3, keys);
    send(6, 12, i -> i / run % 3);
    toNextStep();
    tick(7);
    for (int node = 0; node < 3; node++) {
      assertThat(learned(node).history().values()).containsExactly(whole);
    }
  }

  @Test
  void aFloodOnOneNodeIsAGapOnAll() throws Exception {
    start(2, "cost: 1");
    send(6, 4, i -> i % 2);
    send(1, 500, i -> 0);
    toNextStep();
    tick(7);
    assertThat(learned(0).history().known()).isZero();
    assertThat(learned(1).history().known()).isZero();
  }

  @Test
  void aNodeThatJoinsLateInAStepAddsItsPartAndSpoilsNothing() throws Exception {
    start(1, "cost: 1");
    door.pass(Duration.ofMinutes(3));
    join();
    tick(1);
    send(6, 4, i -> i % 2);
    toNextStep();
    tick(7);
    assertThat(learned(0).history().values()).containsExactly(24);
    assertThat(learned(1).history().known()).isZero();
  }

  @Test
  void allNodesTakeTheHighestBidAndCanComeDownAgain() throws Exception {
    start(2, "cost: 1");
    learned(0).propose(30, door.nanos());
    learned(1).propose(50, door.nanos());
    tick(3);
    join();
    tick(1);
    assertRates(50);
    door.compiled = nodes.get(2);
    assertThat(door.passes(100)).isEqualTo(50);

    toNextStep();
    tick(8);
    assertRates(50);
    learned(0).propose(20, door.nanos());
    learned(1).propose(10, door.nanos());
    tick(3);
    assertRates(20);
  }

  @Test
  void aLimitThatEachNodeCountsForItselfLearnsAlone() throws Exception {
    start(2, "scope: node");
    send(6, 12, i -> i % 2);
    learned(0).propose(30, door.nanos());
    toNextStep();
    tick(7);
    assertThat(learned(0).history().values()).containsExactly(36);
    assertThat(learned(0).rate().count()).isEqualTo(30);
    assertThat(learned(1).rate().count()).isEqualTo(200);
  }

  private void assertRates(long count) {
    for (int node = 0; node < nodes.size(); node++) {
      assertThat(learned(node).rate().count()).isEqualTo(count);
    }
  }
}
