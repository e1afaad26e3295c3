package dev.weir.breaker;

/** How a call ended. */
public enum CallOutcome {
  SUCCESS,
  FAILURE,
  /** The call says nothing about the service: it was never made, or its client gave up. */
  IGNORED
}
