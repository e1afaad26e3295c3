package dev.weir.overload;

import dev.weir.time.Clock;

/**
 * Finds a backend's capacity, the number of calls that it works on at once, and sets the limit a
 * little above it. Not thread-safe.
 *
 * <p>Given true baselines, each {@link Window} yields the capacity. The hard part is the baselines:
 * under lasting overload every call queues, and a limiter that learns from those calls drifts
 * upward without end. So baselines are held while the limit is saturated, and measured in
 * <em>dips</em>, in which the limit drops just under the capacity. While latency falls with the
 * limit, the backend was queueing, and the dip goes deeper. Once it stops falling, the calls met no
 * queue, and their latency is the baseline: that is how a slower backend is told from a fuller one.
 *
 * <p>A dip starts when the capacity seems to have moved, and otherwise at round times of the wall
 * clock. One gateway of several cannot drain a backend's queue alone, and the clock makes them dip
 * together without a word between them.
 */
final class Estimator {
  private static final long MILLI = 1_000_000;
  private static final long SECOND = 1000 * MILLI;

  private static final int FIRST_LIMIT = 16;

  /** Until the first few answers are in, calls that wait double the limit this often. */
  static final long BLIND_DOUBLING_NANOS = 100 * MILLI;

  private static final int MIN_CALLS = 10;
  private static final long MIN_WINDOW_NANOS = 50 * MILLI;
  private static final long LONG_WINDOW_NANOS = 2 * SECOND;
  private static final double GOOD_ERROR = 0.03;

  /** A stretch above which a backend is surely queueing, or has become slower. */
  private static final double STRAINED = 1.5;

  private static final double DIP_DEPTH = 0.85;
  private static final double DEEP_DIP_DEPTH = 0.5;

  /** Dips take no more than about one part of the time in this many. */
  private static final int WINDOWS_BETWEEN_DIPS = 12;

  private static final long MIN_DIP_PERIOD_MILLIS = 4096;

  /** For this long after the backend's limit was met, the limit rises only with care. */
  private static final long WARY_NANOS = 10 * SECOND;

  private enum Phase {
    /** No baseline can be trusted yet, so each window is compared with the one before. */
    STARTING,
    STEADY,
    DIPPING
  }

  private final Clock clock;
  private final Window window = new Window();
  private Concurrency bounds;
  private Phase phase = Phase.STARTING;
  private double limit;
  private double capacity;

  /** The capacity that the last dip found, or 0 if another dip should check it. */
  private double proven;

  /** In a dip: the most work that any of its windows did, and the last one's stretch. */
  private double mostWork;

  private double lastStretch;
  private double inFlightBeforeDip;
  private int startingWindows;
  private long nextDipMillis = Long.MAX_VALUE;
  private double windowNanos = MIN_WINDOW_NANOS;
  private long waryUntil;
  private int surprises;
  private int calmWindows;
  private int firstAnswers;
  private long blockedSince = -1;

  /** Calls that began under an earlier limit, and must mostly end before a window starts. */
  private int stragglers;

  private long changedAt;

  Estimator(Concurrency bounds, Clock clock) {
    this.bounds = bounds;
    this.clock = clock;
    this.limit = bounds.clamp(FIRST_LIMIT);
    window.restart(clock.nanos());
  }

  int limit() {
    return (int) Math.round(limit);
  }

  void setBounds(Concurrency bounds) {
    this.bounds = bounds;
    limit = bounds.clamp(limit);
  }

  /** Whether calls that wait now are likely to be let in by a higher limit. */
  boolean isRising(long now) {
    return now >= waryUntil && limit < bounds.max();
  }

  boolean isBlind() {
    return firstAnswers < MIN_CALLS && limit < bounds.max();
  }

  void arrived(boolean blocked) {
    window.arrivals++;
    window.blocked += blocked ? 1 : 0;
  }

  /** Calls are waiting. Nothing is refused without evidence, however slow the backend. */
  void waited(long now) {
    if (isBlind()) {
      blockedSince = blockedSince < 0 ? now : blockedSince;
      if (now - blockedSince >= BLIND_DOUBLING_NANOS) {
        blockedSince = now;
        limit = bounds.clamp(2 * limit);
      }
    }
  }

  /**
   * Hears how a call ended.
   *
   * @param inFlight with this call
   * @param meanNanos the recent latency of all calls
   */
  void ended(
      Pass call, Result result, long latencyNanos, int inFlight, double meanNanos, long now) {
    boolean telling =
        result == Result.FAILED
            ? call.kind.nanos > 0 && 2 * latencyNanos > call.kind.nanos
            : result != Result.UNUSED;
    firstAnswers += telling && firstAnswers < MIN_CALLS ? 1 : 0;
    if (bounds.isFixed()) {
      return;
    }
    if (phase == Phase.STARTING && result == Result.ANSWERED && window.isSaturated()) {
      limit = bounds.clamp(limit + 1);
    }
    if (stragglers > 0) {
      if (call.admittedAt <= changedAt) {
        stragglers--;
      } else if (now - changedAt > Math.max(SECOND, 3 * meanNanos)) {
        stragglers = 0;
      }
      window.restart(now);
    } else if (telling) {
      window.add(call.kind, latencyNanos, result == Result.TIMED_OUT, call.inFlightAtAdmission);
      if (phase == Phase.STEADY && clock.epochMillisAt(now) >= nextDipMillis) {
        change(dip(limit, limit / capacity, DIP_DEPTH, now), inFlight, now);
      } else if (isWindowFull(meanNanos, now)) {
        window.meetNewKinds();
        change(judge(now), inFlight, now);
      }
    }
  }

  private boolean isWindowFull(double meanNanos, long now) {
    long age = now - window.startedAt;
    if (2 * window.timeouts > window.calls) {
      return window.timeouts >= Math.min(MIN_CALLS, limit);
    }
    if (window.calls < MIN_CALLS || age < Math.max(MIN_WINDOW_NANOS, meanNanos)) {
      return false;
    }
    double error = window.error();
    double expected = phase == Phase.STEADY && window.isSaturated() ? limit / capacity : 1;
    boolean isPlain = Math.abs(Math.log(window.stretch() / expected)) > 0.2 + 4 * error;
    return (phase == Phase.STARTING && window.isSaturated())
        || error < (isRising(now) && window.isSaturated() ? 3 * GOOD_ERROR : GOOD_ERROR)
        || (isPlain && (phase != Phase.DIPPING || error < 3 * GOOD_ERROR))
        || !window.hasBaselines()
        || age >= Math.max(LONG_WINDOW_NANOS, 4 * meanNanos);
  }

  /** The next limit. */
  private double judge(long now) {
    if (2 * window.timeouts > window.calls) {
      phase = Phase.STEADY;
      proven = 0;
      nextDipMillis = Long.MAX_VALUE;
      waryUntil = now + WARY_NANOS;
      capacity = Math.min(limit, window.peak) / 2;
      return capacity;
    }
    return switch (phase) {
      case STARTING -> start(now);
      case STEADY -> window.isSaturated() ? saturated(now) : unsaturated(now);
      case DIPPING -> dipped(now);
    };
  }

  /** The first answers are the quickest, so the first baselines are too low to judge a mean by. */
  private double start(long now) {
    capacity = window.inFlight();
    boolean isYoung = ++startingWindows <= 3;
    if ((window.hasBaselines() && window.leastStretch > 1.3) || (!isYoung && isStrained())) {
      return dip(DEEP_DIP_DEPTH, now);
    }
    if (isYoung || window.stretch() < 1.2) {
      window.teach(1);
    }
    if (!isYoung && (!window.isSaturated() || limit >= bounds.max())) {
      phase = Phase.STEADY;
    }
    return window.isSaturated() ? limit : Math.max(limit, 2 * window.peak);
  }

  private boolean isStrained() {
    return window.stretch() > STRAINED * (1 + 2 * window.error());
  }

  /** Demand is met. The limit is never cut below it, so a slower backend costs no call. */
  private double unsaturated(long now) {
    nextDipMillis = Long.MAX_VALUE;
    surprises = 0;
    capacity = work();
    boolean isStrained = isStrained();
    boolean isWary = now < waryUntil;
    if (!isWary) {
      proven = 0;
      double seconds = (double) (now - window.startedAt) / SECOND;
      window.teach(Math.min(0.2, seconds / (window.stretch() < 1 ? 5 : 20)));
    }
    if (isStrained) {
      return Math.min(limit, above(window.peak));
    }
    return isWary ? limit : Math.max(limit, 3 * window.inFlight() + FIRST_LIMIT);
  }

  private double saturated(long now) {
    double work = work();
    double stretch = window.stretch();
    double noise = 2 * window.error();
    windowNanos += 0.2 * (now - changedAt - windowNanos);
    boolean isQueueing = stretch > 1 + Math.min(0.15, (limit / capacity - 1) / 3);
    if (isRising(now) && stretch < 1.1 + Math.min(0.2, noise)) {
      capacity = work;
      return 2 * limit;
    }
    if (isQueueing) {
      waryUntil = now + WARY_NANOS;
    }
    boolean isSurprise = work < (0.8 - noise / 2) * proven || stretch < 0.9 - noise;
    surprises = isSurprise ? surprises + 1 : 0;
    if ((proven == 0 && isQueueing) || surprises > 1) {
      return dip(DIP_DEPTH * Math.min(1, stretch), now);
    }
    if (isSurprise) {
      return limit;
    }
    if (nextDipMillis == Long.MAX_VALUE) {
      planDip(now);
    }
    calmWindows = isQueueing ? 0 : calmWindows + 1;
    if (calmWindows > 1) {
      capacity = work;
      return above(work) * (calmWindows > 2 ? 1.3 : 1.1);
    }
    boolean hasMoved = Math.abs(Math.log(work / capacity)) > 0.05 + noise;
    capacity += (hasMoved ? 1 : 0.4) * (work - capacity);
    return above(capacity);
  }

  private double dip(double depth, long now) {
    return dip(window.inFlight(), window.stretch(), depth, now);
  }

  /** Aims at {@code depth} of the work that was being done, cutting by three quarters at most. */
  private double dip(double inFlight, double stretch, double depth, long now) {
    if (phase != Phase.DIPPING) {
      inFlightBeforeDip = inFlight;
      mostWork = 0;
    }
    phase = Phase.DIPPING;
    waryUntil = now + WARY_NANOS;
    surprises = calmWindows = 0;
    lastStretch = stretch;
    mostWork = Math.max(mostWork, inFlight / stretch);
    double wanted = Math.min(inFlight / stretch * depth, inFlight * DIP_DEPTH);
    return Math.floor(Math.max(wanted, inFlight / 4) + 0.25);
  }

  private double dipped(long now) {
    double stretch = window.stretch();
    double noise = 0.04 + 2 * window.error();
    boolean isUsual = Math.abs(Math.log(stretch)) < noise;
    boolean mayDeepen = !isUsual && window.isSaturated() && limit() > bounds.min();
    if (mayDeepen && stretch > 1 && Math.log(lastStretch / stretch) > noise) {
      return dip(DIP_DEPTH, now);
    }
    mostWork = Math.max(mostWork, isUsual ? 0 : work()) * window.teach(isUsual ? 0.3 : 1);
    if (mayDeepen && stretch < 1) {
      return dip(window.inFlight(), 1, stretch < DEEP_DIP_DEPTH ? DEEP_DIP_DEPTH : 0.7, now);
    }
    phase = Phase.STEADY;
    waryUntil = now + WARY_NANOS;
    capacity = Math.min(mostWork, inFlightBeforeDip);
    proven = stretch > STRAINED ? 0 : capacity;
    planDip(now);
    return above(capacity);
  }

  /** Periods are powers of two, so gateways that choose different ones still meet. */
  private void planDip(long now) {
    long wanted = (long) (WINDOWS_BETWEEN_DIPS * windowNanos / MILLI);
    long period = Long.highestOneBit(2 * Math.max(MIN_DIP_PERIOD_MILLIS, wanted) - 1);
    nextDipMillis = (clock.epochMillisAt(now) / period + 1) * period;
  }

  private double work() {
    return window.inFlight() / window.stretch();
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
    boolean isFelt = next < 0.9 * inFlight || (next > 1.15 * limit && window.blocked > 0);
    stragglers = isFelt ? (int) (0.9 * (inFlight - 1)) : 0;
    limit = next;
    changedAt = now;
    window.restart(now);
  }
}
