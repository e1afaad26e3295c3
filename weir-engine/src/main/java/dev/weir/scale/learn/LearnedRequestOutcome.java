package dev.weir.scale.learn;

/** What became of a request, as a learning limit sees it. Shadow refusals count as refusals. */
public enum LearnedRequestOutcome {
  PASSED,
  /** This limit refused it. */
  OVER,
  /** Something else did: another limit, a breaker, or shedding. */
  STOPPED
}
