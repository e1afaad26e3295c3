package dev.weir.overload;

/**
 * Moves the limit to see whether latency moves with it. If it does, calls are queueing. If not,
 * their latency is what the backend now takes, and becomes the baseline.
 */
sealed interface ConcurrencyLimitExperiment permits BaselineLatencyProbe, CapacityProbe {
  /** What a window showed. */
  enum ExperimentResult {
    /** It goes on, at {@link ConcurrencyLimitExperiment#limit}. */
    NOT_YET,
    /** The backend has room to spare. */
    ROOM,
    /** The backend is full, at a capacity that is still to be found. */
    FULL,
    CAPACITY,
    /** A capacity, on baselines that have risen, and so may hold another gateway's queue. */
    DOUBTFUL_CAPACITY
  }

  /** The limit under which the next window should run. */
  double limit();

  /** Whether a rough reading of this window will do. */
  boolean isPlain(LatencySampleWindow window);

  /** Reads a full window, and may teach the baselines from it. */
  ExperimentResult evaluate(LatencySampleWindow window, boolean canGoLower);

  /** The most work that the backend was seen to do, by the baselines as they now are. */
  double capacity();
}
