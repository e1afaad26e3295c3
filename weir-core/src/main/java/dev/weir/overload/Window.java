package dev.weir.overload;

import java.util.ArrayList;
import java.util.List;

/**
 * What a backend did under one limit. Its chief figure is the stretch: the time that calls took,
 * over the time that they take with no queue. By Little's law, calls in flight over the stretch is
 * the number that the backend was really working on.
 */
final class Window {
  /** Below this, differences in latency are a machine's jitter and not a backend's queue. */
  private static final double NOISE_NANOS = 2e6;

  /** One stuck call must not outweigh a window of good ones. */
  private static final double MAX_STRETCH = 100;

  private final List<Baseline> kinds = new ArrayList<>();

  long startedAt;
  int calls;
  int timeouts;
  int arrivals;
  int blocked;
  int peak;

  /** That of the quickest call. A queue delays even that one, and a few slow calls do not. */
  double leastStretch;

  private double inFlightSum;
  private int compared;
  private double took;
  private double usual;
  private double tookSquared;
  private double tookTimesUsual;
  private double usualSquared;

  void restart(long now) {
    for (Baseline kind : kinds) {
      kind.calls = 0;
      kind.sumNanos = 0;
    }
    kinds.clear();
    startedAt = now;
    leastStretch = MAX_STRETCH;
    calls = timeouts = arrivals = blocked = peak = compared = 0;
    inFlightSum = took = usual = tookSquared = tookTimesUsual = usualSquared = 0;
  }

  void add(Baseline kind, long latencyNanos, boolean timedOut, int inFlight) {
    double nanos = Math.max(NOISE_NANOS, (double) latencyNanos);
    calls++;
    timeouts += timedOut ? 1 : 0;
    inFlightSum += inFlight;
    peak = Math.max(peak, inFlight);
    if (kind.nanos > 0) {
      nanos = Math.min(nanos, MAX_STRETCH * kind.nanos);
      compared++;
      leastStretch = Math.min(leastStretch, nanos / kind.nanos);
      took += nanos;
      usual += kind.nanos;
      tookSquared += nanos * nanos;
      tookTimesUsual += nanos * kind.nanos;
      usualSquared += kind.nanos * kind.nanos;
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
    for (Baseline kind : kinds) {
      if (kind.nanos == 0) {
        kind.nanos = kind.sumNanos / kind.calls / stretch;
        kind.weight = kind.calls;
      }
    }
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
    for (Baseline kind : kinds) {
      double step = Math.max(gain, kind.calls / (kind.weight + kind.calls));
      before += kind.calls * kind.nanos;
      kind.nanos += step * (kind.sumNanos / kind.calls - kind.nanos);
      kind.weight = kind.calls / step;
      after += kind.calls * kind.nanos;
    }
    return after / before;
  }
}
