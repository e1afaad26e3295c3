package dev.weir.share;

import static dev.weir.share.Fleet.MILLI;
import static dev.weir.share.Fleet.SECOND;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Charge;
import dev.weir.share.Fleet.Limit;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Offers the same requests to a fleet and to one exact bucket, and follows the difference in what
 * they have admitted. It prints the rows of a table in docs/internals/benchmarks.md.
 */
class FleetSimulationTest {
  private static final int RATE = 5000;
  private static final int BURST = 50_000;
  private static final int SECONDS = 20;
  private static final Limit LIMIT = Limit.bucket("hot", RATE, ofSeconds(1)).burst(BURST);

  enum Load {
    EVEN,
    /** Half of the requests go to a hundredth of the nodes, or to one. */
    SKEWED,
    /** All go to a fifth of the nodes, another fifth each second, which strands leases. */
    MOVING
  }

  private final Random random = new Random(4);
  private final Fleet exact = new Fleet(0);
  private Fleet fleet;
  private long sent;
  private long difference;
  private long admitted;
  private long mostOver;
  private long mostUnder;

  @ParameterizedTest
  @CsvSource({
    "100, EVEN, 0.8, 1, 0, 0.15",
    "100, EVEN, 3, 1, 0, 0.6",
    "100, SKEWED, 3, 1, 0, 0.6",
    "100, MOVING, 3, 1, 0, 0.6",
    "100, SKEWED, 3, 20, 0, 0.6",
    "100, EVEN, 3, 1, 30, 0.6",
    "5, EVEN, 0.8, 1, 0, 0.02",
    "5, SKEWED, 3, 1, 0, 0.3",
    "5, MOVING, 3, 1, 0, 0.3",
    "5, EVEN, 3, 1, 2, 0.3"
  })
  void aFleetStaysWithinTheBoundInBothDirections(
      int nodes, Load load, double times, int millis, int deaths, double mostOperations) {
    fleet = new Fleet(nodes);
    fleet.latency = () -> (long) (millis * MILLI * (0.25 + random.nextDouble() / 2));
    for (int i = 0; i < deaths; i++) {
      Fleet.Node node = fleet.nodes.get(i);
      fleet.at(SECOND + random.nextLong(3 * SECOND), () -> node.alive = false);
    }
    while (fleet.clock.nanos() < SECONDS * SECOND) {
      pass((long) (random.nextExponential() * SECOND / (RATE * times)));
      Fleet.Node node = fleet.nodes.get(choose(load, nodes));
      if (node.alive) {
        request(node);
      }
    }
    fleet.pass(SECOND);

    double operations = (double) fleet.operations / sent;
    System.out.printf(
        "| %d | %s, %.1f× | %d ms | %d | %,d | %+d | +%d, %d | %.3f |%n",
        nodes, load, times, millis, deaths, admitted, difference, mostOver, mostUnder, operations);
    long bound = BURST / 100 * Math.min(nodes, 20);
    assertThat(mostOver).isLessThanOrEqualTo(bound);
    assertThat(-mostUnder).isLessThanOrEqualTo(bound);
    assertThat(admitted).isLessThanOrEqualTo(BURST + RATE * SECONDS + bound);
    assertThat(operations).isLessThan(mostOperations);
    if (times < 1) {
      assertThat(admitted).isEqualTo(sent);
    }
  }

  @Test
  void leasesThatGoUnusedTakeNothingFromALaterSpike() {
    fleet = new Fleet(5);
    while (fleet.clock.nanos() < 12 * SECOND) {
      pass((long) (random.nextExponential() * SECOND / (RATE * 0.99)));
      request(fleet.nodes.get(choose(Load.MOVING, 5)));
    }
    for (int i = 0; i < 2 * BURST; i++) {
      pass(SECOND / BURST / 10);
      request(fleet.nodes.get(choose(Load.EVEN, 5)));
    }
    fleet.pass(SECOND);

    assertThat(Math.abs(difference)).isLessThanOrEqualTo(5 * BURST / 100);
  }

  private void pass(long nanos) {
    fleet.pass(nanos);
    exact.pass(nanos);
  }

  private int choose(Load load, int nodes) {
    return switch (load) {
      case EVEN -> random.nextInt(nodes);
      case SKEWED -> random.nextBoolean() ? 0 : random.nextInt(nodes);
      case MOVING -> (int) (fleet.clock.nanos() / SECOND % 5) + 5 * random.nextInt(nodes / 5);
    };
  }

  private void request(Fleet.Node node) {
    sent++;
    boolean exactly = exact.takes(LIMIT);
    Charge charge = fleet.charge(LIMIT);
    node.send(
        decided -> {
          admitted += charge.held() ? 1 : 0;
          difference += (charge.held() ? 1 : 0) - (exactly ? 1 : 0);
          mostOver = Math.max(mostOver, difference);
          mostUnder = Math.min(mostUnder, difference);
        },
        charge);
  }
}
