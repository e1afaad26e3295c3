package dev.weir.engine;

import dev.weir.limit.Rate;
import dev.weir.limit.Store;
import dev.weir.policy.Limit;
import dev.weir.scale.Factor;
import dev.weir.scale.Scale;
import dev.weir.time.Clock;
import org.jspecify.annotations.Nullable;

/** Joins a limit to the {@link Scale} that multiplies its rates. */
final class Scaling {
  final Scale scale;

  /** The limit whose rates are scaled. For a warm-up's counter, that is the limit that has it. */
  final Limit of;

  private final Clock clock;
  private final @Nullable Store sharers;

  /**
   * Each key remembers its rate, so those at the limit's own share one object. Racy, harmlessly.
   */
  private Rate last;

  /** With {@code sharers}, this node gets only its share among that store's nodes. */
  Scaling(Scale scale, Limit of, Clock clock, @Nullable Store sharers) {
    this.scale = scale;
    this.of = of;
    this.clock = clock;
    this.sharers = sharers;
    this.last = of.rate();
  }

  long now() {
    return clock.nanos();
  }

  Rate apply(Factor factor, Rate rate) {
    Rate scaled = factor.sharedBy(sharers == null ? 1 : sharers.nodes()).applyTo(rate, of);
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
