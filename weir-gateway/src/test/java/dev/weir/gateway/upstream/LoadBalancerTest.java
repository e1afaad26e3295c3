package dev.weir.gateway.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LoadBalancerTest {
  private List<ServerHealth> healths;
  private LoadBalancer<Integer> balancer;

  @Property(seed = "11", tries = 200)
  void anyRoundOfRequestsOneAtATimeFollowsTheWeightsExactly(@ForAll long seed) {
    Random random = new Random(seed);
    int[] weights = random.ints(1 + random.nextInt(30), 1, 2 + random.nextInt(200)).toArray();
    balance(random.nextInt(Integer.MAX_VALUE), weights);
    assertThat(picks(Arrays.stream(weights).sum(), 0)).isEqualTo(weights);
  }

  @Property(seed = "12", tries = 50)
  void requestsThatStayInFlightAreSharedByWeight(@ForAll long seed) {
    Random random = new Random(seed);
    int[] weights = random.ints(2 + random.nextInt(7), 1, 10).toArray();
    balance(0, weights);
    for (int i = 0; i < 50 * Arrays.stream(weights).sum(); i++) {
      healths.get(balancer.pick(0)).inFlight.incrementAndGet();
    }
    for (int i = 0; i < weights.length; i++) {
      assertThat(healths.get(i).inFlight.get()).isBetween(49 * weights[i], 51 * weights[i]);
    }
  }

  @Test
  void aHeavyServersTurnsAreSpreadThroughTheRound() {
    balance(0, 501, 500);
    assertThat(picks(20, 0)[0]).isBetween(8, 12);
  }

  @Test
  void aBusyServerGivesWayToTheLeastBusy() {
    balance(0, 1, 1, 1);
    healths.get(0).inFlight.set(5);
    healths.get(1).inFlight.set(2);
    healths.get(2).inFlight.set(3);
    assertThat(picks(30, 0)).containsExactly(0, 30, 0);
  }

  @Test
  void aServerThatFailsFastGetsNoMoreThanItsTurns() {
    balance(0, 1, 1, 1);
    healths.get(0).fail(0, true, 1, 0);
    healths.get(1).inFlight.set(20);
    healths.get(2).inFlight.set(20);
    assertThat(picks(300, 0)).containsExactly(100, 100, 100);
  }

  @Test
  void aServerThatReturnsGrowsIntoItsShareHoweverBusyTheOthersAre() {
    balance(0, 1, 1);
    healths.get(0).readmit(0, Duration.ofNanos(100));
    healths.get(1).inFlight.set(50);
    assertThat(picks(1100, 0)[0]).isBetween(70, 130);
    assertThat(picks(1500, 50)[0]).isBetween(450, 550);
    healths.get(1).inFlight.set(0);
    assertThat(picks(1000, 100)[0]).isEqualTo(500);
  }

  @Test
  void aThousandServersStayLevelAndANewcomerMeetsNoHerd() {
    int[] weights = new int[1000];
    Arrays.fill(weights, 1);
    balance(0, weights);
    healths.stream().skip(1).forEach(health -> health.inFlight.set(10));
    assertThat(picks(1000, 0)[0]).isLessThan(20);
    Queue<ServerHealth> held = new ArrayDeque<>();
    for (int i = 0; i < 20_000; i++) {
      ServerHealth picked = healths.get(balancer.pick(0));
      picked.inFlight.incrementAndGet();
      held.add(picked);
      if (held.size() > 5000) {
        held.remove().inFlight.decrementAndGet();
      }
    }
    assertThat(healths).allMatch(health -> Math.abs(health.inFlight.get() - 15) <= 3);
  }

  @Test
  void aRetryAvoidsWhatWasTriedAndWhatHasJustFailed() {
    balance(0, 1, 1, 1);
    healths.get(1).fail(0, true, 1, 0);
    healths.get(2).inFlight.set(9);
    assertThat(balancer.pickOther(server -> server == 0, 5, 0)).isEqualTo(2);
    assertThat(balancer.pickOther(server -> server != 1, 5, 0)).isEqualTo(1);
    assertThat(balancer.pickOther(server -> true, 5, 0)).isNull();
  }

  private void balance(long turn, int... weights) {
    List<Integer> servers = IntStream.range(0, weights.length).boxed().toList();
    healths = servers.stream().map(server -> new ServerHealth()).toList();
    balancer = new LoadBalancer<>(servers, healths::get, i -> weights[i], new AtomicLong(turn));
  }

  private int[] picks(int count, long now) {
    int[] picks = new int[healths.size()];
    for (int i = 0; i < count; i++) {
      picks[balancer.pick(now)]++;
    }
    return picks;
  }
}
