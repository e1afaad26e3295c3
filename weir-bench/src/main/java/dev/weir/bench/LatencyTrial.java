package dev.weir.bench;

import dev.weir.bench.PacedLoad.LatencyPercentiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Latency when requests arrive evenly, for every entry at half of the first entry's peak rate. The
 * load shares its core with the backend, so the last line shows what those two add by themselves.
 */
final class LatencyTrial implements Trial {
  @Override
  public List<String> columns() {
    return List.of("Requests/s", "p50 ms", "p99 ms", "p99 over the first", "Range", "p99.9 ms");
  }

  @Override
  public List<List<String>> measure(BenchEnvironment lab, List<BenchEntry> entries)
      throws IOException, InterruptedException {
    List<ServerProcess> servers = new ArrayList<>(lab.startWarm(entries));
    int rate = (int) (lab.load(servers.get(0), entries.get(0).work()).perSecond() / 2);
    servers.add(lab.backend());
    int seconds = lab.schedule().duration();
    // This warms the load's own code, and each gateway's for a pace at which it often sleeps.
    for (ServerProcess server : servers) {
      PacedLoad.run(server, rate, seconds);
    }
    List<RoundSamples<LatencyPercentiles>> all =
        lab.interleave(servers, server -> PacedLoad.run(server, rate, seconds));
    List<List<String>> lines = new ArrayList<>();
    for (int i = 0; i < servers.size(); i++) {
      RoundSamples<LatencyPercentiles> millis = all.get(i);
      lines.add(
          List.of(
              (i < entries.size() ? entries.get(i) : lab.backend().entry()).label(),
              "%,d".formatted(rate),
              "%.2f".formatted(millis.median(LatencyPercentiles::p50)),
              "%.2f".formatted(millis.median(LatencyPercentiles::p99)),
              "%.2f×"
                  .formatted(
                      millis.median(LatencyPercentiles::p99)
                          / all.get(0).median(LatencyPercentiles::p99)),
              millis.range("%.2f", LatencyPercentiles::p99),
              "%.2f".formatted(millis.median(LatencyPercentiles::p999))));
    }
    return lines;
  }
}
