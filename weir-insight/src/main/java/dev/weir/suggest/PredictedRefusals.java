package dev.weir.suggest;

import dev.weir.rank.HeavyHitters;
import dev.weir.replay.LoggedClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Whom one limit would have refused, and how often. */
final class PredictedRefusals {
  static final int MOST_CALLERS = 10_000;

  record Row(String caller, long refused) {}

  private final HeavyHitters<LoggedClient> byCaller = new HeavyHitters<>(MOST_CALLERS);
  private long requests;

  void add(LoggedClient caller) {
    requests++;
    byCaller.add(caller, 1);
  }

  long requests() {
    return requests;
  }

  /** If not, there were more than {@link #MOST_CALLERS}, and each one's count is a minimum. */
  boolean isExact() {
    return byCaller.isExact();
  }

  /** The most refused first. */
  List<Row> callers() {
    List<Row> rows = new ArrayList<>();
    byCaller.forEach((caller, count) -> rows.add(new Row(caller.toString(), count)));
    rows.sort(Comparator.comparingLong(Row::refused).reversed().thenComparing(Row::caller));
    return rows;
  }
}
