package dev.weir.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;

/**
 * CPU time for each request at peak load: the gateway's, plus its Redis's if it has one. The load's
 * core fills before a quick gateway's does, so requests a second would hide the difference. Speed
 * is the first entry's CPU time, or a named peer's, over this one's.
 */
final class CostTrial implements Trial {
  /** A cell is made from the whole comparison and the index of its line. */
  private record ResultColumn(String name, BiFunction<Ratios<CpuCost>, Integer, String> cell) {}

  private static final ResultColumn TOTAL = median("CPU µs a request", "%.1f", CpuCost::micros);
  private static final ResultColumn RANGE =
      new ResultColumn("Range", (all, i) -> all.samples().get(i).range("%.1f", CpuCost::micros));
  private static final ResultColumn RATE = median("Requests/s", "%,.0f", CpuCost::perSecond);
  private static final ResultColumn P99 = median("p99 ms", "%.2f", CpuCost::p99Millis);

  static final CostTrial LOCAL =
      new CostTrial(
          List.of(),
          TOTAL,
          new ResultColumn(
              "Speed",
              (all, i) -> all.against(all.entries().get(0).contender(), i, CpuCost::micros)),
          RANGE,
          median("User", "%.1f", CpuCost::userMicros),
          median("Kernel", "%.1f", CpuCost::kernelMicros),
          RATE,
          P99);

  static final CostTrial SHARED =
      new CostTrial(
          List.of(1, 4, 64),
          TOTAL,
          speedOver(NginxLuaContender.PEER),
          speedOver(SpringGatewayContender.PEER),
          RANGE,
          median("Gateway µs", "%.1f", CpuCost::gatewayMicros),
          median("Redis µs", "%.2f", CpuCost::redisMicros),
          median("Redis calls a request", "%.3f", CpuCost::redisCalls),
          median("Keys written a request", "%.3f", CpuCost::redisWrites),
          RATE,
          P99);

  private final List<ResultColumn> columns;

  /** The numbers of connections to measure at, or none for the work's own. */
  private final List<Integer> loads;

  private CostTrial(List<Integer> loads, ResultColumn... columns) {
    this.loads = loads;
    this.columns = List.of(columns);
  }

  @Override
  public List<String> columns() {
    return columns.stream().map(ResultColumn::name).toList();
  }

  @Override
  public List<List<String>> measure(BenchEnvironment lab, List<BenchEntry> entries)
      throws IOException, InterruptedException {
    List<ServerProcess> servers = lab.startWarm(entries);
    if (loads.isEmpty()) {
      return measure(lab, entries, servers, work -> work, "");
    }
    List<List<String>> lines = new ArrayList<>();
    for (int load : loads) {
      UnaryOperator<Workload> atLoad = work -> work.withConnections(load, true);
      // The JVM compiles some code again for each load.
      for (ServerProcess server : servers) {
        lab.warmUp(server, atLoad.apply(server.entry().work()));
      }
      lines.addAll(measure(lab, entries, servers, atLoad, load + " in flight: "));
    }
    return lines;
  }

  private List<List<String>> measure(
      BenchEnvironment lab,
      List<BenchEntry> entries,
      List<ServerProcess> servers,
      UnaryOperator<Workload> load,
      String heading)
      throws IOException, InterruptedException {
    Ratios<CpuCost> all =
        new Ratios<>(
            entries,
            lab.interleave(
                servers, server -> CpuCost.steady(lab, server, load.apply(server.entry().work()))));
    List<List<String>> lines = new ArrayList<>();
    for (int i = 0; i < servers.size(); i++) {
      List<String> cells = new ArrayList<>();
      cells.add(heading + entries.get(i).label() + servers.get(i).transportNote());
      for (ResultColumn column : columns) {
        cells.add(column.cell.apply(all, i));
      }
      lines.add(cells);
    }
    return lines;
  }

  private static ResultColumn median(String name, String format, ToDoubleFunction<CpuCost> figure) {
    return new ResultColumn(
        name, (all, i) -> format.formatted(all.samples().get(i).median(figure)));
  }

  private static ResultColumn speedOver(Contender peer) {
    return new ResultColumn(
        "Speed over " + peer.name(), (all, i) -> all.against(peer, i, CpuCost::micros));
  }
}
