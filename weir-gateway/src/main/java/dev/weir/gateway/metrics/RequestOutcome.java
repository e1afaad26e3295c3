package dev.weir.gateway.metrics;

import dev.weir.engine.admission.RefusalReason;
import dev.weir.gateway.http.ProblemResponse;

/** How a request ended: the {@code outcome} label of {@code weir_requests_total}. */
public enum RequestOutcome {
  /** The upstream or the route's {@code respond} answered. */
  ALLOWED,
  /** A fallback answered. */
  DEGRADED,
  /** A limit refused it. */
  REFUSED,
  /** Its credentials were missing or bad. */
  UNAUTHENTICATED,
  /** An access rule or a filter refused it. */
  DENIED,
  /** The breaker was open. */
  OPEN,
  /** The upstream was overloaded, or had asked for a pause. */
  SHED,
  /** The route was switched off. */
  OFF,
  MAINTENANCE,
  /** The store was unavailable, and a limit would not do without it. */
  STORE_AWAY,
  /** Too many tokens were waiting to be verified. */
  TOKENS_BUSY,
  /** The gateway itself was short of memory or connections. */
  OVERLOADED,
  /** The upstream could not be reached, broke or timed out, or the gateway failed. */
  FAILED,
  /** It was malformed, too large or too slow. */
  INVALID,
  UNROUTED,
  /** The client left before the response was whole. */
  CANCELLED;

  private final String label = PrometheusSamples.label(this);

  /** How a request ends that gets one of the gateway's own errors, with no decision behind it. */
  public static RequestOutcome of(ProblemResponse problem) {
    return switch (problem) {
      case OVERLOADED, TOO_MANY_CONNECTIONS -> OVERLOADED;
      case INTERNAL_ERROR,
          UNREACHABLE,
          BROKEN,
          NO_SERVER,
          BUSY,
          TIMED_OUT,
          FILTER_TIMED_OUT,
          AUTH_UNAVAILABLE ->
          FAILED;
      default -> INVALID;
    };
  }

  public static RequestOutcome of(RefusalReason reason) {
    return switch (reason) {
      case UNAUTHENTICATED -> UNAUTHENTICATED;
      case FORBIDDEN -> DENIED;
      case BAD_TARGET -> INVALID;
      case OVER_LIMIT, MISSING_KEY -> REFUSED;
      case STORE_UNAVAILABLE -> STORE_AWAY;
      case TOKENS_BUSY -> TOKENS_BUSY;
      case BREAKER_OPEN -> OPEN;
      case ROUTE_OFF -> OFF;
      case SHED -> SHED;
      case MAINTENANCE -> MAINTENANCE;
    };
  }

  /** How a request ends that a filter responds to, before any upstream has failed. */
  public static RequestOutcome ofFilterStatus(int status) {
    if (status == 400 || status == 413) {
      return INVALID;
    }
    return status < 400
        ? ALLOWED
        : status == 401 ? UNAUTHENTICATED : status < 500 ? DENIED : FAILED;
  }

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
        || this == OVERLOADED
        || this == FAILED;
  }
}
