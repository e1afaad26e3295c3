package dev.weir.breaker;

import java.util.Locale;

/** What opened a breaker. */
public enum OpenReason {
  CONSECUTIVE_FAILURES,
  ERROR_RATE,
  SLOW_RATE,
  MEAN_LATENCY,
  /** A trigger with several conditions. */
  COMBINATION,
  /** A probe failed or was slow. */
  PROBE;

  /** The name that metrics use, which is the policy's own where it has one. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
