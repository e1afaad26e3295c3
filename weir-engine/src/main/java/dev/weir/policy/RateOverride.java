package dev.weir.policy;

import dev.weir.limit.Rate;
import org.jspecify.annotations.Nullable;

/** What a plan or a client gets in place of a limit's own rate; no rate means unlimited. */
public record RateOverride(@Nullable Rate rate) {
  public static final RateOverride UNLIMITED = new RateOverride(null);
}
