package dev.weir.replay;

import dev.weir.engine.LimitPlan;
import dev.weir.request.Address;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who was refused most, by which limit, in bounded memory. Past its capacity every count loses one
 * (Misra and Gries), which keeps the heavy callers and leaves each count a lower bound.
 */
final class RefusedCallers {
  private static final int CAPACITY = 100_000;
  private static final int SHOWN = 10;

  private record Key(LimitPlan limit, Address address, @Nullable String name) {}

  private final Map<Key, long[]> counts = new HashMap<>();
  private boolean exact = true;

  /** An IPv6 caller is its /64, as limits count it. */
  void add(LimitPlan limit, Address address, @Nullable String name) {
    Key key = new Key(limit, address.isV4() ? address : new Address(address.high(), 0), name);
    counts.computeIfAbsent(key, added -> new long[1])[0]++;
    if (counts.size() > CAPACITY) {
      exact = false;
      counts.values().removeIf(count -> --count[0] == 0);
    }
  }

  boolean isExact() {
    return exact;
  }

  List<Report.CallerRow> top() {
    return counts.entrySet().stream()
        .map(entry -> row(entry.getKey(), entry.getValue()[0]))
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
