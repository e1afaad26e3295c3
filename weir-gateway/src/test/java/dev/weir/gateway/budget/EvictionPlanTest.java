package dev.weir.gateway.budget;

import static dev.weir.gateway.budget.Resource.CONNECTIONS;
import static dev.weir.gateway.budget.Resource.MEMORY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.request.IpAddress;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EvictionPlanTest {
  private static HeldResources holding(int client, long bytes, long idleSince) {
    IpAddress address =
        client < 0 ? null : IpAddress.parse("10.0." + client / 256 + "." + client % 256);
    return new HeldResources(address, bytes, 1, 1, idleSince, () -> {});
  }

  private static List<HeldResources> choose(
      List<HeldResources> here, Resource resource, long excess) {
    return EvictionPlan.choose(here, ClientResourceUsage.of(here), resource, excess);
  }

  @Test
  void idleServerConnectionsGoFirstAndThenTheHeaviestClientsLargest() {
    HeldResources pooled = holding(-1, 10, 0);
    HeldResources largest = holding(1, 300, 0);
    List<HeldResources> here = List.of(holding(1, 200, 0), holding(2, 400, 0), largest, pooled);
    assertThat(choose(here, MEMORY, 50)).containsExactly(pooled, largest);
  }

  @Test
  void aClientsIdleConnectionsGoBeforeItsBusyOnes() {
    HeldResources oldest = holding(1, 0, 5);
    List<HeldResources> here =
        List.of(holding(1, 0, ResourceHolder.BUSY), holding(1, 0, 9), oldest, holding(2, 0, 0));
    assertThat(choose(here, CONNECTIONS, 1)).containsExactly(oldest);
  }

  @Test
  void equalClientsLoseOnlyWhatIsNeeded() {
    List<HeldResources> here = IntStream.range(0, 1000).mapToObj(i -> holding(i, 100, 0)).toList();
    assertThat(choose(here, MEMORY, 15_000)).hasSize(150);
  }

  @Test
  void aLoopWhoseClientsAreLightGivesNothingForAHeavyOneElsewhere() {
    List<HeldResources> here = List.of(holding(1, 100, 0), holding(2, 100, 0));
    ClientResourceUsage elsewhere = ClientResourceUsage.of(List.of(holding(3, 10_000, 0)));
    ClientResourceUsage all =
        ClientResourceUsage.sum(List.of(ClientResourceUsage.of(here), elsewhere));
    assertThat(EvictionPlan.choose(here, all, MEMORY, 2000)).isEmpty();
  }
}
