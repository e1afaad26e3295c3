package dev.weir.limit;

/** How a limit counts. */
public enum Algorithm {
  SLIDING_WINDOW("sliding-window"),
  TOKEN_BUCKET("token-bucket"),
  FIXED_WINDOW("fixed-window"),
  LEAKY_BUCKET("leaky-bucket"),
  IN_FLIGHT("in-flight");

  private final String label;

  Algorithm(String label) {
    this.label = label;
  }

  /** The name that policies and replies use. */
  public String label() {
    return label;
  }
}
