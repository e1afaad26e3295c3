package dev.weir.engine.limit;

import dev.weir.engine.store.SharedStoreKeyNaming;
import dev.weir.limit.Algorithm;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Period;
import dev.weir.policy.Limit;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a limit has counted in memory, with all that gives the counts their meaning.
 *
 * @param tables one for each period
 */
public record LimitState(CountingRule countingRule, KeyHashSeed seed, List<LimitCounters> tables) {
  /** Where an engine looks for the counts of a limit that are not in memory. */
  public interface SavedStates {
    SavedStates NONE = fullName -> List.of();

    /** What the limit has counted under each of its definitions, with the latest first. */
    List<LimitState> find(String fullName);
  }

  /**
   * How a limit counts.
   *
   * @param keyedBy its {@code per}, in one spelling
   * @param period of its own rate
   */
  public record CountingRule(Algorithm algorithm, String keyedBy, ZoneId zone, Period period) {
    public static CountingRule of(Limit limit) {
      Period period = limit.rate().period();
      return new CountingRule(
          limit.algorithm(),
          SharedStoreKeyNaming.space(limit, period).keyedBy(),
          limit.timezone(),
          period);
    }

    /** Why these counts mean nothing on the next basis, whatever their period; null if they do. */
    public @Nullable String differenceFrom(CountingRule next) {
      if (algorithm != next.algorithm) {
        return "its algorithm changed from %s to %s"
            .formatted(algorithm.label(), next.algorithm.label());
      }
      if (!keyedBy.equals(next.keyedBy)) {
        return "its key (per) changed";
      }
      if (algorithm == Algorithm.FIXED_WINDOW && !zone.getRules().equals(next.zone.getRules())) {
        return "its timezone changed";
      }
      return null;
    }
  }

  /** The same counts, with one table in each. */
  public List<LimitState> byTable() {
    return tables.stream()
        .map(table -> new LimitState(countingRule, seed, List.of(table)))
        .toList();
  }

  public @Nullable LimitCounters table(Period period) {
    return tables.stream().filter(table -> table.period().equals(period)).findFirst().orElse(null);
  }
}
