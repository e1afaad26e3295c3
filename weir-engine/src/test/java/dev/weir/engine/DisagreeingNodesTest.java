package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Charge;
import dev.weir.limit.Store;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two engines on one Redis, of which only one scales its rate. */
class DisagreeingNodesTest {
  private final Random random = new Random(3);
  private Door door;

  private Plan node(String policy, Store store) throws PolicyException {
    return new Engine(door.clock)
        .apply(PolicyLoader.load(policy, "weir.yaml", name -> null).policy(), store);
  }

  /** Spreads the requests over the nodes in turn, and gives how many each passed. */
  private int[] run(int seconds, int perSecond, Plan... nodes) {
    int[] passed = new int[nodes.length];
    for (int i = 0; i < seconds * perSecond; i++) {
      door.plan = nodes[i % nodes.length];
      String caller = "10.0." + random.nextInt(250) + "." + random.nextInt(250);
      passed[i % nodes.length] += door.passes(1, get("/").from(caller));
      door.pass(ofMillis(1000 / perSecond));
    }
    return passed;
  }

  @ParameterizedTest
  @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
  void aColdNodeNeitherSlowsTheFleetNorAddsToItsRate(String algorithm) throws Exception {
    String policy = Door.limits("l: { rate: 20/s, warm_up: 20s, algorithm: " + algorithm + " }");
    door = new Door(Door.Answers.FROM_REDIS, policy);
    Plan warm = door.plan;
    run(20, 1, warm);
    run(2, 100, warm);
    int[] passed = run(4, 100, node(policy, door.store), warm);
    assertThat(passed[0]).isBetween(1, 26);
    assertThat(passed[0] + passed[1]).isBetween(78, 81);
  }

  @Test
  void aColdNodeTakesOnlyItsShareOfOneCounterButAllOfAKeys() throws Exception {
    door = new Door(Door.Answers.AT_ONCE, Door.limits());
    Store fourNodes =
        new Store() {
          @Override
          public boolean charge(Charge[] charges, int count, long now, Listener listener) {
            return Store.memory().charge(charges, count, now, listener);
          }

          @Override
          public void giveBack(Charge charge, long now) {
            Store.memory().giveBack(charge, now);
          }

          @Override
          public void settle(Charge charge, long cost, long now) {
            Store.memory().settle(charge, cost, now);
          }

          @Override
          public int nodes() {
            return 4;
          }
        };
    door.plan = node(Door.limits("l: { rate: 400/s, warm_up: 20s }"), fourNodes);
    assertThat(door.passes(400)).isEqualTo(10);
    door.plan = node(Door.limits("l: { per: ip, rate: 400/s, warm_up: 20s }"), fourNodes);
    assertThat(door.passes(400)).isEqualTo(40);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
  void withOneNodeSurgingTheFleetStaysBetweenTheTwoRates(String algorithm) throws Exception {
    String policy =
        Door.limits(
            "l: { rate: 10/s, surge: { rate: 30/s, window: 2s }, algorithm: " + algorithm + " }");
    door = new Door(Door.Answers.FROM_REDIS, policy);
    Plan surging = door.plan;
    run(8, 10, surging);
    run(4, 100, surging);
    Plan newcomer = node(policy, door.store);
    int[] passed = run(4, 200, surging, newcomer);
    assertThat(surging.limits().get(0).scale().level(door.nanos())).isEqualTo(3);
    assertThat(newcomer.limits().get(0).scale().level(door.nanos())).isEqualTo(1);
    assertThat(passed[0] + passed[1]).isBetween(75, 121);
  }
}
