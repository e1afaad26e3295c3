package dev.weir.overload;

/**
 * Looks for room when latency has risen though demand has not. The backend may have paused, or
 * become slower with workers to spare, and a dip would shed calls for nothing. So the limit holds
 * for one window, which outlasts a pause, and then doubles for one.
 */
final class CapacityProbe implements ConcurrencyLimitExperiment {
  /**
   * Latency that rises by more than this share of the calls in flight, in logarithms, is a queue.
   */
  private static final double RISING = 0.5;

  private final double easyRate;
  private double limit;
  private double heldInFlight;
  private double heldStretch;
  private double heldNoise;
  private double capacity;

  /** Expects no more than {@code easyRate} calls a second. */
  CapacityProbe(double limit, double easyRate) {
    this.easyRate = easyRate;
    this.limit = limit;
  }

  @Override
  public double limit() {
    return limit;
  }

  @Override
  public boolean isPlain(LatencySampleWindow window) {
    return true;
  }

  @Override
  public ExperimentResult evaluate(LatencySampleWindow window, boolean canGoLower) {
    capacity = window.inFlight();
    if (heldInFlight == 0) {
      if (window.stretch() < LatencySampleWindow.CALM + window.noise()) {
        return ExperimentResult.ROOM;
      }
      if (!window.hadNoMoreThan(easyRate)) {
        return ExperimentResult.FULL;
      }
      heldInFlight = window.inFlight();
      heldStretch = window.stretch();
      heldNoise = window.noise();
      limit *= 2;
      return ExperimentResult.NOT_YET;
    }
    double added = Math.log(window.inFlight() / heldInFlight);
    double noise = Math.hypot(heldNoise, window.noise());
    if (Math.log(window.stretch() / heldStretch) > Math.max(RISING * added, noise)) {
      return ExperimentResult.FULL;
    }
    window.relearn();
    return ExperimentResult.ROOM;
  }

  @Override
  public double capacity() {
    return capacity;
  }
}
