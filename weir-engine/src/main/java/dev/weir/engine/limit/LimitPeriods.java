package dev.weir.engine.limit;

import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.RateOverride;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The periods that a policy's limits count over, with those of plans and of single clients. */
public final class LimitPeriods {
  private static final long DAY_NANOS = Duration.ofDays(1).toNanos();

  private final Map<String, List<RateOverride>> clientRates = new HashMap<>();

  public LimitPeriods(Policy policy) {
    for (var client : policy.clients().known().values()) {
      client
          .rates()
          .forEach(
              (name, own) -> clientRates.computeIfAbsent(name, n -> new ArrayList<>()).add(own));
    }
  }

  /** Whether some limit would have {@link CompiledLimit#lastingCounts}. */
  public static boolean anyOutlivesRestart(Policy policy) {
    LimitPeriods periods = new LimitPeriods(policy);
    return policy.countedLimits().stream()
        .filter(limit -> policy.store() == null || limit.nodeScope())
        .anyMatch(limit -> periods.of(limit).stream().anyMatch(LimitPeriods::outlivesRestart));
  }

  public static boolean outlivesRestart(Period period) {
    return period.nanos() >= DAY_NANOS;
  }

  /** What plans and clients have in place of the limit's rate. */
  public List<RateOverride> otherRates(Limit limit) {
    List<RateOverride> others = new ArrayList<>(limit.plans().values());
    others.addAll(clientRates.getOrDefault(limit.fullName(), List.of()));
    return others;
  }

  /** The limit's own comes first. */
  public Set<Period> of(Limit limit) {
    Set<Period> periods = new LinkedHashSet<>(List.of(limit.rate().period()));
    for (RateOverride other : otherRates(limit)) {
      Rate rate = other.rate();
      if (rate != null) {
        periods.add(rate.period());
      }
    }
    return periods;
  }
}
