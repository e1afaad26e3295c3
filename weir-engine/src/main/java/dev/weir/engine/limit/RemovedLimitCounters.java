package dev.weir.engine.limit;

import dev.weir.engine.store.SharedStoreKeyNaming;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.KeyTableMemoryBudget;
import dev.weir.limit.LimitCounters;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The key tables that reloads have taken out of use. Each is kept until its keys have expired, in
 * case its limit or its definition returns. Not thread-safe.
 *
 * <p>They may use the room for keys that the tables in use leave free, and always a quarter of it.
 * Past that, the oldest go first.
 */
public final class RemovedLimitCounters {
  /** What a table takes beside its keys, which also bounds the number of tables. */
  private static final long TABLE_OVERHEAD_BYTES = 16 << 10;

  /** A shared limit has the seed of its {@code fleet}, and its table counts during outages. */
  private record RetainedTable(String limit, @Nullable KeyHashSeed fleet, LimitState counts) {
    LimitCounters table() {
      return counts.tables().get(0);
    }

    long bytes() {
      return table().bytes() + TABLE_OVERHEAD_BYTES;
    }
  }

  private final KeyTableMemoryBudget memory;
  private final Consumer<String> warnings;

  /** Newest first. */
  private final Deque<RetainedTable> entries = new ArrayDeque<>();

  private Set<LimitCounters> inUse = Set.of();

  public RemovedLimitCounters(KeyTableMemoryBudget memory, Consumer<String> warnings) {
    this.memory = memory;
    this.warnings = warnings;
  }

  /** Newest first, with one table in each. */
  public List<LimitState> find(String limit, @Nullable KeyHashSeed fleet) {
    return entries.stream()
        .filter(entry -> entry.limit.equals(limit) && Objects.equals(entry.fleet, fleet))
        .map(RetainedTable::counts)
        .toList();
  }

  /** Takes in the tables that only the old limits have. Their shared ones used {@code oldFleet}. */
  public void replace(
      List<CompiledLimit> old, @Nullable SharedStoreKeyNaming oldFleet, List<CompiledLimit> next) {
    inUse =
        next.stream()
            .flatMap(limit -> limit.counts().tables().stream())
            .collect(Collectors.toSet());
    old.stream().filter(limit -> !limit.isWarmUp()).forEach(limit -> add(limit, oldFleet));
    entries.removeIf(entry -> inUse.contains(entry.table()));
    trim();
    shareMemory();
  }

  /** Lets go of the tables that have expired, and of those whose room is needed. */
  public void sweep() {
    if (!entries.isEmpty() && trim()) {
      shareMemory();
    }
  }

  private void add(CompiledLimit limit, @Nullable SharedStoreKeyNaming fleet) {
    KeyHashSeed sharedUnder = fleet != null && limit.isShared() ? fleet.seed() : null;
    for (LimitState counts : limit.counts().byTable()) {
      entries.addFirst(new RetainedTable(limit.limit().fullName(), sharedUnder, counts));
    }
  }

  private boolean trim() {
    int before = entries.size();
    entries.removeIf(entry -> entry.table().keys() == 0);
    long all = memory.bytesForNewKeys();
    long room = Math.max(all / 4, all - inUse.stream().mapToLong(LimitCounters::bytes).sum());
    long held = entries.stream().mapToLong(RetainedTable::bytes).sum();
    while (held > room && !entries.isEmpty()) {
      RetainedTable oldest = entries.removeLast();
      held -= oldest.bytes();
      warnings.accept(
          "limit %s: its earlier counts have left memory, which the limits in use need"
              .formatted(oldest.limit));
    }
    return entries.size() < before;
  }

  private void shareMemory() {
    memory.shareAmong(
        Stream.concat(inUse.stream(), entries.stream().map(RetainedTable::table)).toList());
  }
}
