package dev.weir.overload;

import static java.util.Objects.requireNonNull;

import dev.weir.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * Finds a backend's capacity, the number of calls that it works on at once, and sets the limit a
 * little above it. Not thread-safe.
 *
 * <p>Given true baselines, each {@link LatencySampleWindow} yields the capacity. The hard part is
 * the baselines: under lasting overload every call queues, and a limiter that learns from those
 * calls drifts upward without end. So baselines are learnt only while demand is met. While the
 * limit is saturated they are held, and an {@link ConcurrencyLimitExperiment} tells a slower
 * backend from a fuller one: a {@link BaselineLatencyProbe} under overload, and a {@link
 * CapacityProbe} where there may be no overload at all.
 */
final class ConcurrencyEstimator {
  private static final int FIRST_LIMIT = 16;

  /** While demand is met, the limit is this many times the calls in flight, for bursts. */
  private static final int BURST_ROOM = 3;

  /**
   * The first responses are the quickest, so the first baselines are too low to judge a mean by.
   */
  private static final int YOUNG_WINDOWS = 3;

  /**
   * A backend that is overloaded from its first call can have its demand met for a while, by a
   * queue that grows as fast as new baselines follow it. So at first the quickest calls are watched
   * too.
   */
  private static final int TRIAL_WINDOWS = 12;

  /** Stretches that mean no queue, and a queue that not even the quickest call escapes. */
  private static final double CALM_AT_START = 1.2;

  private static final double QUEUED_AT_START = 1.3;

  /** Work below this share of what the last dip found, or a stretch below this, needs a dip. */
  private static final double SURPRISING_WORK = 0.8;

  private static final double SURPRISING_STRETCH = 0.9;

  /** A smaller change of capacity is taken for noise, and followed only in part. */
  private static final double REAL_CHANGE = 0.05;

  private static final double SMOOTHING = 0.4;

  /** For this long after the backend was found full, the limit rises only with care. */
  private static final long WARY_NANOS = 10_000_000_000L;

  /** A backend that is only just full can pass for a slower one, so probes are kept apart. */
  private static final long PROBE_GAP_NANOS = 60_000_000_000L;

  private enum EstimatorPhase {
    /** No baseline can be trusted yet. Each response adds a slot, if calls wait for one. */
    STARTING,
    STEADY,
    EXPERIMENTING,
    /** Most calls timed out. Each prompt response wins back a slot. */
    RECOVERING
  }

  private final LatencySampleWindow window = new LatencySampleWindow();
  private final ConcurrencyStartupPhase startup = new ConcurrencyStartupPhase();
  private final BaselineLatencyProbeSchedule schedule;
  private ConcurrencyBounds bounds;
  private EstimatorPhase phase = EstimatorPhase.STARTING;
  private @Nullable ConcurrencyLimitExperiment experiment;
  private double limit;
  private double capacity;

  /** The capacity that the last dip found, or 0 if another dip should check it. */
  private double proven;

  /** Calls a second that the backend lately took with ease, or 0 if it has since been full. */
  private double easyRate;

  /** Whether the last dip raised the baselines, so that the next should go deep. */
  private boolean isDoubtful;

  private boolean hasFoundCapacity;
  private double limitBeforeTimeouts;
  private double limitBeforeProbe;
  private long noProbeUntil;
  private long waryUntil;
  private long changedAt;
  private int startingWindows;
  private int trialWindows = TRIAL_WINDOWS;
  private int surprises;
  private int calmWindows;

  ConcurrencyEstimator(ConcurrencyBounds bounds, Clock clock) {
    this.bounds = bounds;
    this.schedule = new BaselineLatencyProbeSchedule(clock);
    this.limit = bounds.clamp(FIRST_LIMIT);
    waryUntil = noProbeUntil = changedAt = clock.nanos();
    window.restart(changedAt);
  }

  int limit() {
    return (int) Math.round(limit);
  }

  void setBounds(ConcurrencyBounds bounds, long now) {
    if (this.bounds.isFixed()) {
      window.restart(now);
    }
    this.bounds = bounds;
    limit = bounds.clamp(limit);
  }

  /** Whether calls that wait now are likely to be let in by a higher limit. */
  boolean isRising(long now) {
    return now >= waryUntil && limit < bounds.max();
  }

  /** Whether the limit is still on its way up from its first value. */
  boolean isStarting(long now) {
    return phase == EstimatorPhase.STARTING && isRising(now);
  }

  boolean isBlind() {
    return startup.lasts() && limit < bounds.max();
  }

  void arrived(boolean blocked) {
    window.arrived(blocked);
  }

  /** Calls are waiting. */
  void waited(long now) {
    if (isBlind() && startup.isTimeToDouble(now)) {
      limit = bounds.clamp(2 * limit);
    }
  }

  /**
   * Receives how a call ended.
   *
   * @param inFlight with this call
   * @param meanNanos the recent latency of all calls
   */
  void ended(
      ConcurrencySlot call,
      ConcurrencySlotOutcome result,
      long latencyNanos,
      int inFlight,
      double meanNanos,
      long now) {
    double usualNanos = window.usualNanos(call.kind);
    boolean isInformative =
        result == ConcurrencySlotOutcome.FAILED
            ? usualNanos > 0 && 2 * latencyNanos > usualNanos
            : result != ConcurrencySlotOutcome.UNUSED;
    if (isInformative) {
      startup.onResponse();
    }
    if (bounds.isFixed()) {
      return;
    }
    if (result == ConcurrencySlotOutcome.SUCCEEDED && winsSlot(latencyNanos < 2 * usualNanos)) {
      limit = bounds.clamp(limit + 1);
    }
    if (window.skips(call, limit, meanNanos, now) || !isInformative) {
      return;
    }
    window.add(call, latencyNanos, result == ConcurrencySlotOutcome.TIMED_OUT, now);
    if (phase == EstimatorPhase.STEADY && schedule.isDue(now)) {
      change(dip(BaselineLatencyProbe.routine(limit, capacity, isDoubtful), now), inFlight, now);
    } else if (isWindowFull(meanNanos, now)) {
      window.meetNewKinds();
      change(evaluate(inFlight, now), inFlight, now);
    }
  }

  private boolean winsSlot(boolean isPrompt) {
    return phase == EstimatorPhase.STARTING
        ? window.isSaturated()
        : phase == EstimatorPhase.RECOVERING && isPrompt && limit < limitBeforeTimeouts;
  }

  private boolean isWindowFull(double meanNanos, long now) {
    if (window.isMostlyTimeouts()) {
      return window.timeouts >= Math.min(LatencySampleWindow.MIN_CALLS, limit);
    }
    if (!window.isLongEnough(meanNanos)) {
      return false;
    }
    if (window.isOverdue(meanNanos) || !window.hasBaselines() || window.isPrecise(meanNanos)) {
      return true;
    }
    boolean isSaturated = window.isSaturated();
    return switch (phase) {
      case STARTING -> isSaturated || window.isFarFrom(1);
      case STEADY ->
          window.isFarFrom(isSaturated ? limit / capacity : 1)
              || (isSaturated && isRising(now) && window.isRough());
      case EXPERIMENTING -> window.isRough() && requireNonNull(experiment).isPlain(window);
      case RECOVERING -> true;
    };
  }

  /** The next limit. */
  private double evaluate(int inFlight, long now) {
    if (window.isMostlyTimeouts()) {
      return timedOut(now);
    }
    if (trialWindows > 0) {
      trialWindows--;
      if (startingWindows >= YOUNG_WINDOWS - 1 && window.wasAllDelayed()) {
        return queuedOnTrial(inFlight, now);
      }
    }
    return switch (phase) {
      case STARTING -> starting(now);
      case STEADY -> window.isSaturated() ? saturated(now) : unsaturated(inFlight, now);
      case EXPERIMENTING -> experimented(requireNonNull(experiment), now);
      case RECOVERING -> recovering(now);
    };
  }

  /** The baselines learn nothing from this window, and its demand is not taken for an easy one. */
  private double queuedOnTrial(int inFlight, long now) {
    if (!window.fellBehind()) {
      return limit;
    }
    if (window.isSaturated()) {
      return dip(BaselineLatencyProbe.deep(window), now);
    }
    phase = EstimatorPhase.STEADY;
    capacity = window.work();
    easyRate = 0;
    beWary(now);
    return atMostInUse(inFlight);
  }

  private double timedOut(long now) {
    if (phase != EstimatorPhase.RECOVERING) {
      limitBeforeTimeouts = Math.min(limit, window.peak);
    }
    phase = EstimatorPhase.RECOVERING;
    proven = easyRate = 0;
    trialWindows = 0;
    schedule.cancel();
    beWary(now);
    capacity = Math.min(limit, window.peak) / 2;
    return capacity;
  }

  private double recovering(long now) {
    if (window.timeouts == 0 || window.calls > limitBeforeTimeouts) {
      phase = EstimatorPhase.STEADY;
      capacity = window.work();
      waryUntil = window.isStrained() ? waryUntil : now;
    }
    return limit;
  }

  private double starting(long now) {
    capacity = window.inFlight();
    boolean isYoung = ++startingWindows <= YOUNG_WINDOWS;
    if (window.hasBaselines() && window.leastStretch > QUEUED_AT_START) {
      return dip(BaselineLatencyProbe.deep(window), now);
    }
    if (!isYoung && window.isStrained()) {
      easyRate = window.arrivalRate();
      return window.isSaturated() ? dip(BaselineLatencyProbe.deep(window), now) : probe();
    }
    if (isYoung || window.stretch() < CALM_AT_START) {
      window.teach(1);
    }
    if (!isYoung && (!window.isSaturated() || limit >= bounds.max())) {
      phase = EstimatorPhase.STEADY;
      easyRate = window.arrivalRate();
    }
    return window.isSaturated() ? limit : Math.max(limit, 2 * window.peak);
  }

  /** Demand is met. The limit is never cut below it, so a slower backend costs no call. */
  private double unsaturated(int inFlight, long now) {
    schedule.cancel();
    surprises = 0;
    capacity = window.work();
    boolean isStrained = window.isStrained();
    boolean isWary = now < waryUntil;
    if (!isWary) {
      proven = 0;
      double gain = window.gainOfAge();
      window.teach(gain);
      if (window.stretch() < LatencySampleWindow.CALM) {
        easyRate += (easyRate == 0 ? 1 : gain) * (window.arrivalRate() - easyRate);
      }
    }
    if (isStrained) {
      return atMostInUse(inFlight);
    }
    return isWary ? limit : Math.max(limit, BURST_ROOM * window.inFlight() + FIRST_LIMIT);
  }

  private double atMostInUse(int inFlight) {
    return Math.min(limit, above(Math.max(inFlight, window.peak)));
  }

  private double saturated(long now) {
    double work = window.work();
    double stretch = window.stretch();
    double noise = window.noise();
    schedule.noteWindow(now - changedAt);
    if (isRising(now) && stretch < LatencySampleWindow.CALM + Math.min(0.2, noise)) {
      capacity = work;
      return Math.max(limit, 2 * Math.min(limit, window.peak));
    }
    boolean mayProbe = isRising(now) && now >= noProbeUntil && window.timeouts == 0;
    if (mayProbe && window.hadNoMoreThan(easyRate)) {
      return probe();
    }
    // A third of the room above the capacity must show as a queue.
    boolean isQueueing = stretch > 1 + Math.min(0.15, (limit / capacity - 1) / 3);
    if (isQueueing) {
      beWary(now);
    }
    boolean isSurprise =
        work < (SURPRISING_WORK - noise / 2) * proven || stretch < SURPRISING_STRETCH - noise;
    surprises = isSurprise ? surprises + 1 : 0;
    if ((proven == 0 && isQueueing) || surprises > 1) {
      return dip(BaselineLatencyProbe.after(window, proven), now);
    }
    if (isSurprise) {
      return limit;
    }
    schedule.plan(now);
    return isQueueing ? follow(work, noise) : grow(work, noise);
  }

  private double follow(double work, double noise) {
    calmWindows = 0;
    return settleOn(work, noise);
  }

  /** The room above the capacity did not fill. If that goes on, the steps get longer. */
  private double grow(double work, double noise) {
    if (++calmWindows == 1) {
      return settleOn(work, noise);
    }
    capacity = work;
    return above(work) * (calmWindows == 2 ? 1.1 : 1.3);
  }

  private double settleOn(double work, double noise) {
    boolean hasMoved = Math.abs(Math.log(work / capacity)) > REAL_CHANGE + noise;
    capacity += (hasMoved ? 1 : SMOOTHING) * (work - capacity);
    return above(capacity);
  }

  private double probe() {
    phase = EstimatorPhase.EXPERIMENTING;
    limitBeforeProbe = limit;
    experiment = new CapacityProbe(limit, easyRate);
    return limit;
  }

  private double dip(BaselineLatencyProbe dip, long now) {
    phase = EstimatorPhase.EXPERIMENTING;
    experiment = dip;
    easyRate = 0;
    surprises = calmWindows = trialWindows = 0;
    beWary(now);
    return dip.limit();
  }

  private double experimented(ConcurrencyLimitExperiment running, long now) {
    ConcurrencyLimitExperiment.ExperimentResult finding =
        running.evaluate(window, limit() > bounds.min());
    if (running instanceof BaselineLatencyProbe) {
      beWary(now);
    }
    return switch (finding) {
      case NOT_YET -> running.limit();
      case FULL -> dip(BaselineLatencyProbe.after(window, 0), now);
      case ROOM -> {
        noProbeUntil = running.limit() > limitBeforeProbe ? now + PROBE_GAP_NANOS : noProbeUntil;
        phase = EstimatorPhase.STEADY;
        capacity = running.capacity();
        yield Math.max(limit, 2 * window.inFlight());
      }
      case CAPACITY, DOUBTFUL_CAPACITY -> {
        phase = EstimatorPhase.STEADY;
        capacity = running.capacity();
        proven = capacity;
        hasFoundCapacity = true;
        isDoubtful = finding == ConcurrencyLimitExperiment.ExperimentResult.DOUBTFUL_CAPACITY;
        schedule.plan(now);
        yield above(capacity);
      }
    };
  }

  private void beWary(long now) {
    waryUntil = now + WARY_NANOS;
  }

  /**
   * Enough to keep the backend busy. The root gives a gateway with a small share more room in
   * proportion, which evens out the shares.
   */
  private static double above(double capacity) {
    return 1.1 * capacity + 0.35 * Math.sqrt(capacity);
  }

  private void change(double wanted, int inFlight, long now) {
    double next = bounds.clamp(wanted);
    // Calls that began under a very different limit say nothing of this one.
    boolean isFelt =
        phase == EstimatorPhase.EXPERIMENTING
            || next < 0.9 * inFlight
            || (next > 1.15 * limit && window.blocked > 0);
    limit = next;
    changedAt = now;
    window.restartAfter(isFelt ? stragglers(inFlight - 1) : 0, now);
  }

  /**
   * Nine in ten, as a rule. But the first dip may cut so deep that no new call has begun by then,
   * and its window would see only the quickest.
   */
  private int stragglers(int inFlight) {
    boolean isFirstDeepCut = !hasFoundCapacity && 3 * limit < inFlight;
    return isFirstDeepCut ? inFlight - (int) Math.ceil(limit / 10) : inFlight * 9 / 10;
  }
}
