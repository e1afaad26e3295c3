package dev.weir.replay;

/** What a {@link RequestReplayer} made of one logged request. */
public enum ReplayDecision {
  /** It reached the upstream, perhaps after a wait, and whatever a limit in shadow said. */
  ALLOWED,
  OVER_LIMIT,
  /** An {@code allow} or a {@code deny} refused its address. */
  DENIED,
  BREAKER_OPEN,
  UNROUTED,
  /** Not judged: Weir would answer its target with 400. */
  BAD_TARGET,
  /** Not judged: its line lacks something that the policy reads and other lines have. */
  INCOMPLETE;

  boolean isDecided() {
    return this != BAD_TARGET && this != INCOMPLETE;
  }

  public boolean isRefusal() {
    return this == OVER_LIMIT || this == DENIED || this == BREAKER_OPEN;
  }
}
