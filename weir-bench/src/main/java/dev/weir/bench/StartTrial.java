package dev.weir.bench;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** A fresh process in each round: how soon it answers, and how much it holds after peak load. */
final class StartTrial implements Trial {
  private record StartupCost(double startMillis, double residentMegabytes) {}

  @Override
  public List<String> columns() {
    return List.of(
        "First answer, ms",
        "Spring's over it",
        "Range",
        "Resident MB after load",
        "Spring's over it",
        "Range");
  }

  @Override
  public List<List<String>> measure(BenchEnvironment lab, List<BenchEntry> entries)
      throws IOException, InterruptedException {
    List<RoundSamples<StartupCost>> all = lab.interleave(entries, entry -> live(lab, entry));
    Ratios<StartupCost> ratios = new Ratios<>(entries, all);
    return IntStream.range(0, entries.size())
        .mapToObj(
            i ->
                List.of(
                    entries.get(i).label(),
                    "%.0f".formatted(all.get(i).median(StartupCost::startMillis)),
                    ratios.against(SpringGatewayContender.PEER, i, StartupCost::startMillis),
                    all.get(i).range("%.0f", StartupCost::startMillis),
                    "%.0f".formatted(all.get(i).median(StartupCost::residentMegabytes)),
                    ratios.against(SpringGatewayContender.PEER, i, StartupCost::residentMegabytes),
                    all.get(i).range("%.0f", StartupCost::residentMegabytes)))
        .toList();
  }

  private static StartupCost live(BenchEnvironment lab, BenchEntry entry)
      throws IOException, InterruptedException {
    ServerProcess server = lab.startFleet(entry, 1).get(0);
    int forJvm = lab.schedule().warmUp();
    // Every JVM gets the same time under load.
    lab.warmUp(server, Math.min(forJvm, entry.contender().warmUpSeconds(forJvm)));
    StartupCost life = new StartupCost(server.startNanos() / 1e6, server.residentBytes() / 1e6);
    lab.stop(server);
    return life;
  }
}
