package dev.weir.overload;

/** How a call that held a slot ended, as far as it tells of the backend's load. */
public enum ConcurrencySlotOutcome {
  SUCCEEDED,
  /** An error, or a client that left. Its time counts only if it was not quick. */
  FAILED,
  TIMED_OUT,
  /** It never reached the backend. */
  UNUSED
}
