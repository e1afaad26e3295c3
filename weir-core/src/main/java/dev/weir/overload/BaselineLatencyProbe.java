package dev.weir.overload;

/**
 * Drops the limit to just under the capacity. While latency falls with the limit, the backend was
 * queueing, and the dip goes deeper. Once it stops falling, the calls met no queue.
 */
final class BaselineLatencyProbe implements ConcurrencyLimitExperiment {
  /** Shares of the work that was being done. */
  private static final double SHALLOW = 0.87;

  private static final double DEEPER = 0.7;
  private static final double DEEP = 0.5;

  /** No step cuts the calls in flight to less than this share, for the strain may be no queue. */
  private static final double LONGEST_STEP = 0.4;

  /** Latency that falls by less than this share of the cut, in logarithms, has met its floor. */
  private static final double FALLING = 0.15;

  /** Baselines rise only once the calls in flight are down to this share. */
  private static final double CONVINCING = 0.6;

  private static final double LEAST_NOISE = 0.04;

  /** How far a dip that found nothing unusual moves the baselines. */
  private static final double ROUTINE_GAIN = 0.3;

  /** What the capacity cannot be taken to exceed. */
  private final double ceiling;

  private final double firstInFlight;
  private double limit;
  private double mostWork;
  private double lastInFlight;
  private double lastStretch;

  private BaselineLatencyProbe(double inFlight, double stretch, double depth, double ceiling) {
    this.ceiling = ceiling;
    this.firstInFlight = inFlight;
    step(inFlight, stretch, depth);
  }

  /** Checks a capacity that nothing has put in doubt. */
  static BaselineLatencyProbe routine(double limit, double capacity, boolean isDoubtful) {
    return new BaselineLatencyProbe(limit, limit / capacity, isDoubtful ? DEEPER : SHALLOW, limit);
  }

  /**
   * Explains a window that was not as expected.
   *
   * @param proven the capacity that the last dip found, or 0
   */
  static BaselineLatencyProbe after(LatencySampleWindow window, double proven) {
    double stretch = window.stretch();
    boolean mayBeSlower = proven > 0 && stretch > 1;
    double ceiling = mayBeSlower ? Math.min(window.inFlight(), proven) : window.inFlight();
    return new BaselineLatencyProbe(
        window.inFlight(), stretch, SHALLOW * Math.min(1, stretch), ceiling);
  }

  /** For baselines that may have had a queue in them from the first. */
  static BaselineLatencyProbe deep(LatencySampleWindow window) {
    return new BaselineLatencyProbe(window.inFlight(), window.stretch(), DEEP, window.inFlight());
  }

  @Override
  public double limit() {
    return limit;
  }

  @Override
  public boolean isPlain(LatencySampleWindow window) {
    return window.isFarFrom(1);
  }

  @Override
  public ExperimentResult evaluate(LatencySampleWindow window, boolean canGoLower) {
    double stretch = window.stretch();
    boolean isUsual = Math.abs(Math.log(stretch)) < LEAST_NOISE + window.noise();
    boolean mayDeepen = !isUsual && window.isSaturated() && canGoLower;
    if (mayDeepen && stretch > 1 && isFalling(window)) {
      step(window.inFlight(), stretch, SHALLOW);
      return ExperimentResult.NOT_YET;
    }
    if (mayDeepen && stretch > 1 && limit > CONVINCING * firstInFlight) {
      // A shallow dip is no proof that the backend is slower.
      step(window.inFlight(), stretch, DEEPER);
      return ExperimentResult.NOT_YET;
    }
    if (isUsual) {
      mostWork *= window.teach(ROUTINE_GAIN);
      return ExperimentResult.CAPACITY;
    }
    mostWork = Math.max(mostWork, window.work()) * window.relearn();
    if (mayDeepen && stretch < 1) {
      // The old baselines were too high, and the new ones may still hold a queue.
      step(window.inFlight(), 1, stretch < DEEP ? DEEP : DEEPER);
      return ExperimentResult.NOT_YET;
    }
    return stretch > 1 ? ExperimentResult.DOUBTFUL_CAPACITY : ExperimentResult.CAPACITY;
  }

  @Override
  public double capacity() {
    return Math.min(mostWork, ceiling);
  }

  private boolean isFalling(LatencySampleWindow window) {
    double fall = Math.log(lastStretch / window.stretch());
    double cut = Math.log(lastInFlight / window.inFlight());
    return fall > Math.max(FALLING * cut, LEAST_NOISE + window.noise());
  }

  private void step(double inFlight, double stretch, double depth) {
    lastInFlight = inFlight;
    lastStretch = stretch;
    mostWork = Math.max(mostWork, inFlight / stretch);
    double wanted = Math.min(inFlight / stretch * depth, inFlight * SHALLOW);
    limit = Math.floor(Math.max(wanted, inFlight * LONGEST_STEP) + 0.25);
  }
}
