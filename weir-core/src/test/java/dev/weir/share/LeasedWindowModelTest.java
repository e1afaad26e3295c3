package dev.weir.share;

import static dev.weir.share.Fleet.MILLI;
import static dev.weir.share.Fleet.SECOND;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.share.Fleet.Limit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sends seeded traffic to a fleet that leases, and checks what it admitted against the definition
 * of each algorithm. It prints the rows of the table of windows in the page on leases.
 */
class LeasedWindowModelTest {
  /** The decision was made somewhere between the two times. */
  private record Admission(long sentAt, long answeredAt) {}

  private final List<Admission> admitted = new ArrayList<>();
  private Fleet fleet;
  private long sent;

  static Stream<Arguments> seeds() {
    return Stream.of(Algorithm.SLIDING_WINDOW, Algorithm.FIXED_WINDOW, Algorithm.TOKEN_BUCKET)
        .flatMap(algorithm -> IntStream.range(0, 25).mapToObj(i -> Arguments.of(algorithm, i)));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noPeriodHoldsMoreThanTheLimitAllowsWhateverPausesOrCrashes(Algorithm algorithm, int seed) {
    Random random = new Random(seed * 7919L + 1);
    int count = 300 + random.nextInt(3000);
    int seconds = new int[] {1, 2, 5, 20}[random.nextInt(4)];
    long period = seconds * SECOND;
    Limit limit = Limit.bucket("hot", count, ofSeconds(seconds)).by(algorithm);
    Limit other = Limit.bucket("other", 3L * count, ofSeconds(3L * seconds));
    fleet = new Fleet(1 + random.nextInt(6));
    fleet.latency = () -> random.nextLong(random.nextInt(3000) == 0 ? 300 * MILLI : MILLI);
    long leased = 0;
    for (int phase = 0; phase < 24; phase++) {
      disturb(random, period);
      double times = new double[] {0.02, 0.6, 1, 1.5, 6}[random.nextInt(5)];
      long end = fleet.clock.nanos() + random.nextLong(period);
      while (fleet.clock.nanos() < end) {
        fleet.pass((long) (random.nextExponential() * period / (count * times)));
        Fleet.Node node = fleet.nodes.get(random.nextInt(fleet.nodes.size()));
        if (node.isRunning()) {
          int before = admitted.size();
          request(node, seed % 3 == 0 ? new Limit[] {limit, other} : new Limit[] {limit});
          leased += admitted.size() - before;
        }
      }
    }

    assertThat(leased).as("requests that a lease paid for").isPositive();
    switch (algorithm) {
      case SLIDING_WINDOW -> assertThat(mostInAnyPeriod(period)).isLessThanOrEqualTo(count);
      case FIXED_WINDOW -> assertThat(mostInOneWindow(period)).isLessThanOrEqualTo(count);
      default ->
          assertThat(mostInAnyPeriod(period))
              .isLessThanOrEqualTo(2L * count + fleet.nodes.size() * count / 100);
    }
  }

  /** The first node never crashes, so that there is traffic to the end. */
  private void disturb(Random random, long period) {
    int which = random.nextInt(fleet.nodes.size());
    Fleet.Node node = fleet.nodes.get(which);
    int dice = random.nextInt(12);
    if (dice == 0 && which > 0) {
      node.alive = false;
    } else if (dice < 4) {
      node.pausedUntil = fleet.clock.nanos() + random.nextLong(period + period / 2);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SLIDING_WINDOW, 5, 0.8, 0, 1, 0.02",
    "SLIDING_WINDOW, 5, 0.97, 0, 1, 0.1",
    "SLIDING_WINDOW, 5, 2, 0, 0.97, 0.5",
    "SLIDING_WINDOW, 50, 2, 0, 0.97, 0.6",
    "SLIDING_WINDOW, 50, 2, 20, 0.97, 0.6",
    "FIXED_WINDOW, 5, 0.97, 0, 1, 0.05",
    "FIXED_WINDOW, 5, 2, 0, 0.995, 0.1",
    "FIXED_WINDOW, 50, 2, 20, 0.98, 0.3"
  })
  void aFleetAdmitsNearlyAllThatOneExactWindowWould(
      Algorithm algorithm, int nodes, double times, int crashes, double least, double mostCalls) {
    Random random = new Random(4);
    Limit limit = Limit.bucket("hot", 60_000, ofSeconds(60)).by(algorithm);
    Fleet exact = new Fleet(0);
    fleet = new Fleet(nodes);
    fleet.latency = () -> random.nextLong(MILLI);
    for (Fleet.Node node : fleet.nodes.subList(0, crashes)) {
      fleet.at(random.nextLong(120 * SECOND), () -> node.alive = false);
    }
    long exactly = 0;
    while (fleet.clock.nanos() < 239 * SECOND) {
      long gap = (long) (random.nextExponential() * MILLI / times);
      fleet.pass(gap);
      exact.pass(gap);
      Fleet.Node node = fleet.nodes.get(random.nextInt(nodes));
      if (node.alive) {
        exactly += exact.takes(limit) ? 1 : 0;
        request(node, limit);
      }
    }
    fleet.pass(SECOND);

    double share = (double) admitted.size() / exactly;
    double calls = (double) fleet.operations / sent;
    System.out.printf(
        "| %s | %d | %.2f× | %d | %.2f%% | %.3f |%n",
        algorithm, nodes, times, crashes, 100 * share, calls);
    assertThat(share).isGreaterThanOrEqualTo(least);
    assertThat(calls).isLessThan(mostCalls);
  }

  private void request(Fleet.Node node, Limit... limits) {
    sent++;
    long sentAt = fleet.clock.nanos();
    Charge[] charges = Arrays.stream(limits).map(fleet::charge).toArray(Charge[]::new);
    node.send(
        decided -> {
          if (decided && !DelegatingSharedStore.isRefused(charges, charges.length)) {
            admitted.add(new Admission(sentAt, fleet.clock.nanos()));
          }
        },
        charges);
  }

  /** Counts the admissions that lie wholly within a period, for the fullest period. */
  private long mostInAnyPeriod(long period) {
    TreeMap<Long, Integer> changes = new TreeMap<>();
    for (Admission admission : admitted) {
      long firstStart = admission.answeredAt - period + 1000;
      if (firstStart <= admission.sentAt) {
        changes.merge(firstStart, 1, Integer::sum);
        changes.merge(admission.sentAt + 1, -1, Integer::sum);
      }
    }
    long inside = 0;
    long most = 0;
    for (int change : changes.values()) {
      inside += change;
      most = Math.max(most, inside);
    }
    return most;
  }

  private long mostInOneWindow(long period) {
    Map<Long, Long> byWindow = new HashMap<>();
    for (Admission admission : admitted) {
      if (admission.sentAt / period == admission.answeredAt / period) {
        byWindow.merge(admission.sentAt / period, 1L, Long::sum);
      }
    }
    return Collections.max(byWindow.values());
  }
}
