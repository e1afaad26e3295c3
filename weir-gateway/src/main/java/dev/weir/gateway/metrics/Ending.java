package dev.weir.gateway.metrics;

/** How a request ended: the {@code outcome} label of {@code weir_requests_total}. */
public enum Ending {
  /** The upstream or the route's {@code respond} answered. */
  ALLOWED,
  /** A limit refused it. */
  REFUSED,
  /** The breaker was open. */
  OPEN,
  /** The upstream could not be reached, broke or timed out. */
  FAILED,
  /** It was malformed, too large or too slow. */
  INVALID,
  UNROUTED,
  /** The caller left before the answer was whole. */
  CANCELLED
}
