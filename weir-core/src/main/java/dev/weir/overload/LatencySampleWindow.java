package dev.weir.overload;

import java.util.ArrayList;
import java.util.List;

/**
 * What a backend did under one limit. Its chief figure is the stretch: the time that calls took,
 * over the time that they take with no queue. By Little's law, calls in flight over the stretch is
 * the number that the backend was really working on.
 */
final class LatencySampleWindow {
  static final int MIN_CALLS = 10;

  /** Stretches below which a backend has no queue, and above which it has one or is slower. */
  static final double CALM = 1.1;

  static final double STRAINED = 1.5;

  /**
   * The share of the mean latency that means a queue, and what chance adds, over the calls seen.
   */
  private static final double DELAYED = 0.25;

  private static final double DELAYED_BY_CHANCE = 2;

  /** The quickest of fewer calls than this may be a slow one. */
  private static final int CALLS_FOR_QUICKEST = 5;

  private static final long MIN_NANOS = 50_000_000;
  private static final long LONG_NANOS = 2_000_000_000;
  private static final long STRAGGLING_NANOS = 1_000_000_000;

  /** Standard errors of the stretch. */
  private static final double PRECISE = 0.03;

  private static final double ROUGH = 0.09;

  /** While demand is met, baselines follow a fall in latency sooner than a rise. */
  private static final double FALL_NANOS = 5e9;

  private static final double RISE_NANOS = 20e9;
  private static final double MAX_GAIN = 0.2;

  /** After a change that all kinds share, a kind's baseline is as good as this many calls. */
  private static final int WEIGHT_AFTER_CHANGE = 10;

  /** Below this, differences in latency are a machine's jitter and not a backend's queue. */
  private static final double NOISE_NANOS = 2e6;

  /** One stuck call must not outweigh a window of good ones. */
  private static final double MAX_STRETCH = 100;

  private final List<BaselineLatency> kinds = new ArrayList<>();

  /** Multiplies every baseline, so that a change reaches the kinds that are not being called. */
  private double scale = 1;

  /** Calls that began under an earlier limit, and must mostly end before the window starts. */
  private int stragglers;

  private long limitChangedAt;
  private long startedAt;
  private long ageNanos;
  private long arrivals;

  int calls;
  int timeouts;
  long blocked;
  int peak;

  /** That of the quickest call. A queue delays even that one, and a few slow calls do not. */
  double leastStretch;

  /** The least by which a call was slower than its kind's quickest, in baselines. */
  private double leastDelay;

  private int delays;
  private double inFlightSum;
  private int compared;
  private double took;
  private double usual;
  private double tookSquared;
  private double tookTimesUsual;
  private double usualSquared;

  /** Starts again, once this many of the calls now in flight have ended. */
  void restartAfter(int calls, long now) {
    stragglers = calls;
    limitChangedAt = now;
    restart(now);
  }

  /** Whether this call ended too soon after a change of limit to count. */
  boolean skips(ConcurrencySlot call, double limit, double meanNanos, long now) {
    if (stragglers == 0) {
      return call.inFlightAtAdmission > 1.5 * limit + 1;
    }
    if (call.admittedAt <= limitChangedAt) {
      stragglers--;
    } else if (now - limitChangedAt > Math.max(STRAGGLING_NANOS, 3 * meanNanos)) {
      stragglers = 0;
    }
    restart(now);
    return true;
  }

  void restart(long now) {
    for (BaselineLatency kind : kinds) {
      kind.calls = 0;
      kind.sumNanos = 0;
    }
    kinds.clear();
    startedAt = now;
    leastStretch = leastDelay = MAX_STRETCH;
    calls = timeouts = peak = compared = delays = 0;
    arrivals = blocked = 0;
    inFlightSum = took = usual = tookSquared = tookTimesUsual = usualSquared = 0;
  }

  void arrived(boolean isBlocked) {
    arrivals++;
    blocked += isBlocked ? 1 : 0;
  }

  /** Zero for a kind that is new. */
  double usualNanos(BaselineLatency kind) {
    return kind.nanos * scale;
  }

  void add(ConcurrencySlot call, long latencyNanos, boolean timedOut, long now) {
    BaselineLatency kind = call.kind;
    int inFlight = call.inFlightAtAdmission;
    ageNanos = now - startedAt;
    double nanos = Math.max(NOISE_NANOS, (double) latencyNanos);
    calls++;
    timeouts += timedOut ? 1 : 0;
    inFlightSum += inFlight;
    peak = Math.max(peak, inFlight);
    kind.quickestNanos = Math.min(kind.quickestNanos, nanos);
    double usualNanos = usualNanos(kind);
    if (usualNanos > 0) {
      nanos = Math.min(nanos, MAX_STRETCH * usualNanos);
      compared++;
      leastStretch = Math.min(leastStretch, nanos / usualNanos);
      if (kind.weight >= CALLS_FOR_QUICKEST) {
        delays++;
        leastDelay = Math.min(leastDelay, (nanos - kind.quickestNanos) / usualNanos);
      }
      took += nanos;
      usual += usualNanos;
      tookSquared += nanos * nanos;
      tookTimesUsual += nanos * usualNanos;
      usualSquared += usualNanos * usualNanos;
    }
    if (kind.calls++ == 0) {
      kinds.add(kind);
    }
    kind.sumNanos += nanos;
  }

  boolean hasBaselines() {
    return 2 * compared > calls;
  }

  double stretch() {
    return compared == 0 ? 1 : took / usual;
  }

  /** The standard error of the stretch, as a fraction of it. */
  double error() {
    if (compared < 2) {
      return 1;
    }
    double stretch = stretch();
    double residue = tookSquared - 2 * stretch * tookTimesUsual + stretch * stretch * usualSquared;
    return Math.sqrt(Math.max(0, residue)) / took;
  }

  /** How far off the stretch may well be, as a fraction of it. */
  double noise() {
    return 2 * error();
  }

  /** Calls that stood in one queue are alike, so the error is too low until it has turned over. */
  boolean isPrecise(double meanNanos) {
    return error() < PRECISE && ageNanos >= 3 * meanNanos;
  }

  boolean isRough() {
    return error() < ROUGH;
  }

  boolean isFarFrom(double expectedStretch) {
    return Math.abs(Math.log(stretch() / expectedStretch)) > 0.2 + 2 * noise();
  }

  boolean isStrained() {
    return stretch() > STRAINED * (1 + noise());
  }

  /** Whether every call was held up. Among few calls, none may have been quick by chance. */
  boolean wasAllDelayed() {
    double stretch = stretch();
    return delays > 0
        && stretch > CALM
        && leastDelay / stretch > DELAYED + DELAYED_BY_CHANCE / delays;
  }

  /** Whether more calls came than ended. */
  boolean fellBehind() {
    return arrivals > calls;
  }

  boolean isMostlyTimeouts() {
    return 2 * timeouts > calls;
  }

  boolean isLongEnough(double meanNanos) {
    return calls >= MIN_CALLS && ageNanos >= Math.max(MIN_NANOS, meanNanos);
  }

  boolean isOverdue(double meanNanos) {
    return ageNanos >= Math.max(LONG_NANOS, 4 * meanNanos);
  }

  /** Calls a second. */
  double arrivalRate() {
    return arrivals * 1e9 / Math.max(1, ageNanos);
  }

  /** Whether demand was about this many calls a second, or fewer. */
  boolean hadNoMoreThan(double rate) {
    double expected = rate * ageNanos / 1e9;
    return arrivals < 1.1 * expected + 3 * Math.sqrt(expected);
  }

  /** The number of calls that the backend was working on. */
  double work() {
    return inFlight() / stretch();
  }

  double inFlight() {
    return inFlightSum / calls;
  }

  /** Whether the limit, and not the demand, decided how many calls were in flight. */
  boolean isSaturated() {
    return 4 * blocked > arrivals;
  }

  /** Gives each kind that is new a baseline, on the guess that it queued as the others did. */
  void meetNewKinds() {
    double stretch = Math.max(1, stretch());
    for (BaselineLatency kind : kinds) {
      if (kind.nanos == 0) {
        kind.nanos = kind.sumNanos / kind.calls / stretch / scale;
        kind.weight = kind.calls;
      }
    }
  }

  /** The gain at which a window in which demand was met should teach. */
  double gainOfAge() {
    return Math.min(MAX_GAIN, ageNanos / (stretch() < 1 ? FALL_NANOS : RISE_NANOS));
  }

  /**
   * Takes this window's latencies as the baselines of a backend that has changed.
   *
   * @return how much longer the window's calls are now expected to take, as a factor
   */
  double relearn() {
    double stretch = stretch();
    scale *= stretch;
    for (BaselineLatency kind : kinds) {
      kind.weight = Math.min(kind.weight, WEIGHT_AFTER_CHANGE);
    }
    double factor = stretch * teach(0);
    // Baselines that are too low cost goodput, and ones too high only a little latency.
    double margin = 1 + Math.min(ROUGH, error());
    scale *= margin;
    return factor * margin;
  }

  /**
   * Takes this window's latencies as free of queueing.
   *
   * @param gain how far the baselines move, from 0 to 1. One that rests on few calls moves further
   * @return how much longer the window's calls are now expected to take, as a factor
   */
  double teach(double gain) {
    double before = 0;
    double after = 0;
    for (BaselineLatency kind : kinds) {
      double step = Math.max(gain, kind.calls / (kind.weight + kind.calls));
      before += kind.calls * kind.nanos;
      kind.nanos += step * (kind.sumNanos / kind.calls / scale - kind.nanos);
      kind.weight = kind.calls / step;
      after += kind.calls * kind.nanos;
    }
    return after / before;
  }
}
