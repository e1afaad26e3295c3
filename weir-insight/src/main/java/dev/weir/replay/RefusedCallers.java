package dev.weir.replay;

import dev.weir.engine.LimitPlan;
import dev.weir.rank.HeavyHitters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Who was refused most, by which limit. Past its capacity each count is a lower bound. */
final class RefusedCallers {
  private static final int CAPACITY = 100_000;
  private static final int SHOWN = 10;

  private record Key(LimitPlan limit, Sender caller) {}

  private final HeavyHitters<Key> counts = new HeavyHitters<>(CAPACITY);

  void add(LimitPlan limit, Sender caller) {
    counts.add(new Key(limit, caller), 1);
  }

  boolean isExact() {
    return counts.isExact();
  }

  List<Report.CallerRow> top() {
    List<Report.CallerRow> rows = new ArrayList<>();
    counts.forEach((key, count) -> rows.add(row(key, count)));
    return rows.stream()
        .sorted(
            Comparator.comparingLong(Report.CallerRow::refused)
                .reversed()
                .thenComparing(Report.CallerRow::caller)
                .thenComparing(Report.CallerRow::limit))
        .limit(SHOWN)
        .toList();
  }

  private static Report.CallerRow row(Key key, long count) {
    return new Report.CallerRow(
        key.caller.toString(), key.limit.limit().fullName(), key.limit.limit().shadow(), count);
  }
}
