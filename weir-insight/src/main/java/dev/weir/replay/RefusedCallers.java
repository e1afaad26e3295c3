package dev.weir.replay;

import dev.weir.engine.LimitPlan;
import dev.weir.rank.HeavyHitters;
import dev.weir.request.Address;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who was refused most, by which limit. Past its capacity each count is a lower bound. */
final class RefusedCallers {
  private static final int CAPACITY = 100_000;
  private static final int SHOWN = 10;

  private record Key(LimitPlan limit, Address address, @Nullable String name) {}

  private final HeavyHitters<Key> counts = new HeavyHitters<>(CAPACITY);

  /** An IPv6 caller is its /64, as limits count it. */
  void add(LimitPlan limit, Address address, @Nullable String name) {
    Key key = new Key(limit, address.isV4() ? address : new Address(address.high(), 0), name);
    counts.add(key, 1);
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
    String caller = key.name != null ? key.name : key.address + (key.address.isV4() ? "" : "/64");
    return new Report.CallerRow(
        caller, key.limit.limit().fullName(), key.limit.limit().shadow(), count);
  }
}
