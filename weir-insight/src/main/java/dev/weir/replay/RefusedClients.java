package dev.weir.replay;

import dev.weir.engine.limit.CompiledLimit;
import dev.weir.rank.HeavyHitters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Who was refused most, by which limit. Past its capacity each count is a lower bound. */
final class RefusedClients {
  private static final int CAPACITY = 100_000;
  private static final int SHOWN = 10;

  private record LimitAndClient(CompiledLimit limit, LoggedClient client) {}

  private final HeavyHitters<LimitAndClient> counts = new HeavyHitters<>(CAPACITY);

  void add(CompiledLimit limit, LoggedClient client) {
    counts.add(new LimitAndClient(limit, client), 1);
  }

  boolean isExact() {
    return counts.isExact();
  }

  List<ReplayReport.RefusedClientRow> top() {
    List<ReplayReport.RefusedClientRow> rows = new ArrayList<>();
    counts.forEach((key, count) -> rows.add(row(key, count)));
    return rows.stream()
        .sorted(
            Comparator.comparingLong(ReplayReport.RefusedClientRow::refused)
                .reversed()
                .thenComparing(ReplayReport.RefusedClientRow::client)
                .thenComparing(ReplayReport.RefusedClientRow::limit))
        .limit(SHOWN)
        .toList();
  }

  private static ReplayReport.RefusedClientRow row(LimitAndClient key, long count) {
    return new ReplayReport.RefusedClientRow(
        key.client.toString(), key.limit.limit().fullName(), key.limit.limit().shadow(), count);
  }
}
