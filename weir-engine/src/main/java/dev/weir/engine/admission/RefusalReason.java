package dev.weir.engine.admission;

/** Why a request was refused, or sent to its fallbacks. */
public enum RefusalReason {
  /** The target cannot be read, or cannot fill a rewrite of its route. */
  BAD_TARGET,
  /** Its credentials are missing or bad. */
  UNAUTHENTICATED,
  /** An {@code allow} or a {@code deny} refuses it. */
  FORBIDDEN,
  OVER_LIMIT,
  /** A limit with {@code missing: refuse} found no key. It counts as violated. */
  MISSING_KEY,
  /** The store is unavailable, and a limit says {@code on_failure: refuse}. */
  STORE_UNAVAILABLE,
  /**
   * Too many tokens or passwords wait to be verified. To guess at this one would count it wrongly.
   */
  TOKENS_BUSY,
  BREAKER_OPEN,
  ROUTE_OFF,
  /** Its upstream is overloaded, or has asked for a pause. */
  SHED,
  /** Of its route or, if it has none, of the top level. */
  MAINTENANCE
}
