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

  private record Key(CompiledLimit limit, LoggedClient caller) {}

  private final HeavyHitters<Key> counts = new HeavyHitters<>(CAPACITY);

  void add(CompiledLimit limit, LoggedClient caller) {
    counts.add(new Key(limit, caller), 1);
  }

  boolean isExact() {
    return counts.isExact();
  }

  List<ReplayReport.CallerRow> top() {
    List<ReplayReport.CallerRow> rows = new ArrayList<>();
    counts.forEach((key, count) -> rows.add(row(key, count)));
    return rows.stream()
        .sorted(
            Comparator.comparingLong(ReplayReport.CallerRow::refused)
                .reversed()
                .thenComparing(ReplayReport.CallerRow::caller)
                .thenComparing(ReplayReport.CallerRow::limit))
        .limit(SHOWN)
        .toList();
  }

  private static ReplayReport.CallerRow row(Key key, long count) {
    return new ReplayReport.CallerRow(
        key.caller.toString(), key.limit.limit().fullName(), key.limit.limit().shadow(), count);
  }
}
