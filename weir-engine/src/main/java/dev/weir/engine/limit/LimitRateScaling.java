package dev.weir.engine.limit;

import dev.weir.limit.CounterStore;
import dev.weir.limit.Rate;
import dev.weir.policy.Limit;
import dev.weir.scale.RateMultiplier;
import dev.weir.scale.RateMultiplierValue;
import dev.weir.time.Clock;
import org.jspecify.annotations.Nullable;

/** Joins a limit to the {@link RateMultiplier} that multiplies its rates. */
public final class LimitRateScaling {
  final RateMultiplier scale;

  /** The limit whose rates are scaled. For a warm-up's counter, that is the limit that has it. */
  final Limit of;

  private final Clock clock;
  private final @Nullable CounterStore sharedStore;

  /**
   * Each key remembers its rate, so those at the limit's own share one object. Racy, harmlessly.
   */
  private Rate last;

  /** With {@code sharers}, this node gets only its share among that store's nodes. */
  public LimitRateScaling(
      RateMultiplier scale, Limit of, Clock clock, @Nullable CounterStore sharedStore) {
    this.scale = scale;
    this.of = of;
    this.clock = clock;
    this.sharedStore = sharedStore;
    this.last = of.rate();
  }

  long now() {
    return clock.nanos();
  }

  Rate apply(RateMultiplierValue factor, Rate rate) {
    Rate scaled = factor.sharedBy(sharedStore == null ? 1 : sharedStore.nodes()).applyTo(rate, of);
    Rate kept = last;
    if (scaled.equals(kept)) {
      return kept;
    }
    if (rate.equals(of.rate())) {
      last = scaled;
    }
    return scaled;
  }
}
