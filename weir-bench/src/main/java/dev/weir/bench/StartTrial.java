package dev.weir.bench;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** A fresh process in each round: how soon it answers, and how much it holds after peak load. */
final class StartTrial implements Trial {
  private record Life(double startMillis, double residentMegabytes) {}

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
    List<RoundSamples<Life>> all = lab.interleave(entries, entry -> live(lab, entry));
    Ratios<Life> ratios = new Ratios<>(entries, all);
    return IntStream.range(0, entries.size())
        .mapToObj(
            i ->
                List.of(
                    entries.get(i).label(),
                    "%.0f".formatted(all.get(i).median(Life::startMillis)),
                    ratios.against(SpringGatewayContender.PEER, i, Life::startMillis),
                    all.get(i).range("%.0f", Life::startMillis),
                    "%.0f".formatted(all.get(i).median(Life::residentMegabytes)),
                    ratios.against(SpringGatewayContender.PEER, i, Life::residentMegabytes),
                    all.get(i).range("%.0f", Life::residentMegabytes)))
        .toList();
  }

  private static Life live(BenchEnvironment lab, BenchEntry entry)
      throws IOException, InterruptedException {
    ServerProcess server = lab.startFleet(entry, 1).get(0);
    int forJvm = lab.schedule().warmUp();
    // Every JVM gets the same time under load.
    lab.warmUp(server, Math.min(forJvm, entry.contender().warmUpSeconds(forJvm)));
    Life life = new Life(server.startNanos() / 1e6, server.residentBytes() / 1e6);
    lab.stop(server);
    return life;
  }
}
