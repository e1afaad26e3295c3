package dev.weir.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * How many requests a second would fill one core of Redis: a second over its CPU time for each. One
 * gateway cannot fill it, so the figure is worked out, not reached. It depends on how many charges
 * share a script call, and more connections make larger batches.
 */
final class CapacityTrial implements Trial {
  private static final List<Integer> CONNECTIONS = List.of(1, 8, 64, 512);

  @Override
  public List<String> columns() {
    return List.of(
        "Connections",
        "Requests/s",
        "Requests a call",
        "Keys written a call",
        "Redis µs a request",
        "Range",
        "Requests/s for one Redis core");
  }

  @Override
  public List<List<String>> measure(BenchEnvironment lab, List<BenchEntry> entries)
      throws IOException, InterruptedException {
    List<List<String>> lines = new ArrayList<>();
    for (BenchEntry entry : entries) {
      ServerProcess server = lab.startWarm(List.of(entry)).get(0);
      List<RoundSamples<CpuCost>> all =
          lab.interleave(
              CONNECTIONS,
              count -> CpuCost.of(lab, server, entry.work().withConnections(count, true)));
      for (int i = 0; i < all.size(); i++) {
        RoundSamples<CpuCost> costs = all.get(i);
        lines.add(
            List.of(
                entry.label(),
                CONNECTIONS.get(i).toString(),
                "%,.0f".formatted(costs.median(CpuCost::perSecond)),
                "%.1f".formatted(1 / costs.median(CpuCost::redisCalls)),
                "%.1f".formatted(costs.median(cost -> cost.redisWrites() / cost.redisCalls())),
                "%.2f".formatted(costs.median(CpuCost::redisMicros)),
                costs.range("%.2f", CpuCost::redisMicros),
                "%,.0f".formatted(1e6 / costs.median(CpuCost::redisMicros))));
      }
    }
    return lines;
  }
}
