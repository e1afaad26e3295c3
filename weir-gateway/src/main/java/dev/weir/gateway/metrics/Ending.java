package dev.weir.gateway.metrics;

/** How a request ended: the {@code outcome} label of {@code weir_requests_total}. */
public enum Ending {
  /** The upstream or the route's {@code respond} answered. */
  ALLOWED,
  /** A fallback answered. */
  DEGRADED,
  /** A limit refused it. */
  REFUSED,
  /** The breaker was open. */
  OPEN,
  /** The upstream was overloaded, or had asked for a pause. */
  SHED,
  /** The route was switched off. */
  OFF,
  MAINTENANCE,
  /** The store was away, and a limit would not do without it. */
  STORE_AWAY,
  /** Too many tokens were waiting to be verified. */
  TOKENS_BUSY,
  /** The upstream could not be reached, broke or timed out. */
  FAILED,
  /** It was malformed, too large or too slow. */
  INVALID,
  UNROUTED,
  /** The caller left before the answer was whole. */
  CANCELLED;

  private final String label = Samples.label(this);

  public String label() {
    return label;
  }

  /** Whether the request was sound, and what stood behind its route was not there for it. */
  public boolean isOutage() {
    return this == OPEN
        || this == SHED
        || this == OFF
        || this == MAINTENANCE
        || this == STORE_AWAY
        || this == TOKENS_BUSY
        || this == FAILED;
  }
}
