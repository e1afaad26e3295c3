package dev.weir.bench;

import dev.weir.bench.Proc.Cpu;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * CPU time for each request at peak load. The load's core fills before a quick gateway's does, so
 * requests a second would hide the difference. Speed is the first entry's CPU time over this one's.
 */
final class CostTrial implements Trial {
  private record Cost(double userMicros, double kernelMicros, Load load) {
    double micros() {
      return userMicros + kernelMicros;
    }
  }

  @Override
  public List<String> columns() {
    return List.of("CPU µs a request", "Speed", "Range", "User", "Kernel", "Requests/s", "p99 ms");
  }

  @Override
  public List<List<String>> measure(Lab lab, List<Entry> entries)
      throws IOException, InterruptedException {
    List<Server> servers = lab.startWarm(entries);
    List<Samples<Cost>> all = lab.interleave(servers, server -> cost(lab, server));
    List<List<String>> lines = new ArrayList<>();
    for (int i = 0; i < servers.size(); i++) {
      Samples<Cost> costs = all.get(i);
      lines.add(
          List.of(
              entries.get(i).label() + (servers.get(i).usesIoUring() ? " (io_uring)" : ""),
              "%.1f".formatted(costs.median(Cost::micros)),
              "%.2f×".formatted(all.get(0).median(Cost::micros) / costs.median(Cost::micros)),
              costs.range("%.1f", Cost::micros),
              "%.1f".formatted(costs.median(Cost::userMicros)),
              "%.1f".formatted(costs.median(Cost::kernelMicros)),
              "%,.0f".formatted(costs.median(cost -> cost.load.perSecond())),
              "%.2f".formatted(costs.median(cost -> cost.load.p99Micros() / 1e3))));
    }
    return lines;
  }

  private static Cost cost(Lab lab, Server server) throws IOException, InterruptedException {
    Cpu before = server.cpu();
    Load load = lab.load(server);
    Cpu after = server.cpu();
    return new Cost(
        (double) (after.userMicros() - before.userMicros()) / load.requests(),
        (double) (after.kernelMicros() - before.kernelMicros()) / load.requests(),
        load);
  }
}
