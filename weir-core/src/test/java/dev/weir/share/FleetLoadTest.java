package dev.weir.share;

import static dev.weir.share.Fleet.MILLI;
import static dev.weir.share.Fleet.SECOND;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.share.Fleet.Limit;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Counts what reaches the store as a fleet grows, with 100 requests a second on each node. It
 * prints the rows of the table of load in the page on leases.
 */
class FleetLoadTest {
  private static final int RATE_PER_NODE = 100;
  private static final long WARM_UP = 10 * SECOND;
  private static final int SECONDS = 4;

  private final Random random = new Random(11);
  private long refused;

  @ParameterizedTest
  @CsvSource({"10, 1, 4", "100, 1, 4", "1000, 1, 4", "10, 10, 60", "100, 10, 60", "1000, 10, 60"})
  void theStoresLoadGrowsWithNodesAndBusyKeysAndNotWithRequests(
      int nodes, int keys, int mostPerNode) {
    long count = 4L * 60 * RATE_PER_NODE * nodes / keys;
    Limit limit = Limit.bucket("hot", count, ofMinutes(1)).by(Algorithm.SLIDING_WINDOW);
    Fleet fleet = new Fleet(nodes);
    fleet.latency = () -> random.nextLong(MILLI);

    run(fleet, limit, keys, WARM_UP);
    long before = fleet.operations;
    run(fleet, limit, keys, WARM_UP + SECONDS * SECOND);

    long perSecond = (fleet.operations - before) / SECONDS;
    System.out.printf("| %,d | %d | %,d | %,d |%n", nodes, keys, RATE_PER_NODE * nodes, perSecond);
    assertThat(refused).isZero();
    assertThat(perSecond).isLessThan((long) mostPerNode * nodes);
  }

  private void run(Fleet fleet, Limit limit, int keys, long until) {
    int nodes = fleet.nodes.size();
    while (fleet.clock.nanos() < until) {
      fleet.pass((long) (random.nextExponential() * SECOND / (RATE_PER_NODE * nodes)));
      Charge charge = fleet.charge(limit, 1 + random.nextInt(keys), false);
      fleet.nodes.get(random.nextInt(nodes)).send(ok -> refused += charge.held() ? 0 : 1, charge);
    }
  }
}
