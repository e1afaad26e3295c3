package dev.weir.engine;

import dev.weir.caller.KeySeed;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Counters;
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
public record Counts(Basis basis, KeySeed seed, List<Counters> tables) {
  /** Where an engine looks for the counts of a limit that it has not met. */
  public interface Archive {
    Archive NONE = fullName -> null;

    @Nullable Counts find(String fullName);
  }

  /**
   * How a limit counts.
   *
   * @param keyedBy its {@code per}, in one spelling
   * @param period of its own rate
   */
  public record Basis(Algorithm algorithm, String keyedBy, ZoneId zone, Period period) {
    static Basis of(Limit limit) {
      Period period = limit.rate().period();
      return new Basis(
          limit.algorithm(), Fleet.space(limit, period).keyedBy(), limit.timezone(), period);
    }

    /** Why these counts mean nothing on the next basis, whatever their period; null if they do. */
    public @Nullable String change(Basis next) {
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

  public @Nullable Counters table(Period period) {
    return tables.stream().filter(table -> table.period().equals(period)).findFirst().orElse(null);
  }
}
