package dev.weir.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;

/**
 * CPU time for each request at peak load: the gateway's, plus its Redis's if it has one. The load's
 * core fills before a quick gateway's does, so requests a second would hide the difference. Speed
 * is the first entry's CPU time, or a named peer's, over this one's.
 */
final class CostTrial implements Trial {
  /** A cell is made from the whole comparison and the index of its line. */
  private record Column(String name, BiFunction<Ratios<Cost>, Integer, String> cell) {}

  private static final Column TOTAL = median("CPU µs a request", "%.1f", Cost::micros);
  private static final Column RANGE =
      new Column("Range", (all, i) -> all.samples().get(i).range("%.1f", Cost::micros));
  private static final Column RATE = median("Requests/s", "%,.0f", Cost::perSecond);
  private static final Column P99 = median("p99 ms", "%.2f", Cost::p99Millis);

  static final CostTrial LOCAL =
      new CostTrial(
          TOTAL,
          new Column(
              "Speed", (all, i) -> all.against(all.entries().get(0).contender(), i, Cost::micros)),
          RANGE,
          median("User", "%.1f", Cost::userMicros),
          median("Kernel", "%.1f", Cost::kernelMicros),
          RATE,
          P99);

  static final CostTrial SHARED =
      new CostTrial(
          TOTAL,
          speedOver(NginxLua.PEER),
          speedOver(SpringGateway.PEER),
          RANGE,
          median("Gateway µs", "%.1f", Cost::gatewayMicros),
          median("Redis µs", "%.2f", Cost::redisMicros),
          median("Redis calls a request", "%.3f", Cost::redisCalls),
          median("Keys written a request", "%.3f", Cost::redisWrites),
          RATE,
          P99);

  private final List<Column> columns;

  private CostTrial(Column... columns) {
    this.columns = List.of(columns);
  }

  @Override
  public List<String> columns() {
    return columns.stream().map(Column::name).toList();
  }

  @Override
  public List<List<String>> measure(Lab lab, List<Entry> entries)
      throws IOException, InterruptedException {
    List<Server> servers = lab.startWarm(entries);
    Ratios<Cost> all =
        new Ratios<>(
            entries,
            lab.interleave(servers, server -> Cost.of(lab, server, server.entry().work())));
    List<List<String>> lines = new ArrayList<>();
    for (int i = 0; i < servers.size(); i++) {
      List<String> cells = new ArrayList<>();
      cells.add(entries.get(i).label() + servers.get(i).transportNote());
      for (Column column : columns) {
        cells.add(column.cell.apply(all, i));
      }
      lines.add(cells);
    }
    return lines;
  }

  private static Column median(String name, String format, ToDoubleFunction<Cost> figure) {
    return new Column(name, (all, i) -> format.formatted(all.samples().get(i).median(figure)));
  }

  private static Column speedOver(Contender peer) {
    return new Column("Speed over " + peer.name(), (all, i) -> all.against(peer, i, Cost::micros));
  }
}
