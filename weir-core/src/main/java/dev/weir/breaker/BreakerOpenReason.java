package dev.weir.breaker;

/** What opened a breaker. */
public enum BreakerOpenReason {
  CONSECUTIVE_FAILURES,
  ERROR_RATE,
  SLOW_RATE,
  MEAN_LATENCY,
  /** A trigger with several conditions. */
  COMBINATION,
  /** A probe failed or was slow. */
  PROBE
}
