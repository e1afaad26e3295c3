package dev.weir.breaker;

/** Which calls a breaker lets through. The order is that of the state metric: 0, 1, 2. */
public enum BreakerState {
  /** All of them. */
  CLOSED("closed"),
  /** A few probes at a time. */
  HALF_OPEN("half-open"),
  /** None. */
  OPEN("open");

  private final String label;

  BreakerState(String label) {
    this.label = label;
  }

  /** The name that logs and responses use. */
  public String label() {
    return label;
  }
}
