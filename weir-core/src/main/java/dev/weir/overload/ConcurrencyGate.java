package dev.weir.overload;

import dev.weir.overload.ConcurrencySlot.SlotState;
import dev.weir.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * Holds a backend's calls in flight to a limit, with a short queue before it. Thread-safe. It has
 * no timers: a call that waits asks again at {@link ConcurrencySlot#lookAgainAt}.
 */
public final class ConcurrencyGate {
  private static final long MIN_PATIENCE_NANOS = 2_000_000;
  private static final long MIN_BURST_PATIENCE_NANOS = 1_000_000_000;
  private static final long STARTING_PATIENCE_NANOS = 3_000_000_000L;
  private static final long MAX_PATIENCE_NANOS = 10_000_000_000L;
  private static final int LATENCIES_IN_MEAN = 64;
  private static final double RESTORE_STEP = 1.25;

  private final ConcurrencyEstimator estimator;
  private ConcurrencyBounds bounds;
  private int inFlight;
  private double meanNanos;
  private int latencies;

  /** Both cost memory, so a gate that has never been full or pushed back has neither. */
  private @Nullable ConcurrencyWaitQueue line;

  private @Nullable RetryAfterThrottle pushback;

  /** What {@link #cut} left, and the most in flight since it or {@link #restore} last ran. */
  private double ceiling = Double.POSITIVE_INFINITY;

  private int peak;
  private long sheds;
  private @Nullable ConcurrencySlot decided;

  public ConcurrencyGate(ConcurrencyBounds bounds, Clock clock) {
    this.bounds = bounds;
    this.estimator = new ConcurrencyEstimator(bounds, clock);
  }

  /** Keeps what has been learnt, and the calls that wait or are in flight. */
  public void reconfigure(ConcurrencyBounds bounds, long now) {
    ConcurrencySlot toNotify;
    synchronized (this) {
      this.bounds = bounds;
      estimator.setBounds(bounds, now);
      toNotify = fillSlots(now);
    }
    notifyWaiters(toNotify, null);
  }

  /** Asks for a slot or, for a call that waits, for its state. */
  public SlotState poll(ConcurrencySlot pass, long now) {
    ConcurrencySlot toNotify;
    SlotState state;
    synchronized (this) {
      if (pass.state == SlotState.NEW) {
        arrive(pass, now);
      }
      if (pass.state == SlotState.WAITING) {
        estimator.waited(now);
        admitWaiting(now);
      }
      if (pass.state == SlotState.WAITING && now >= pass.deadline) {
        shed(pass);
      }
      pass.lookAgainAt =
          estimator.isBlind()
              ? Math.min(pass.deadline, now + ConcurrencyStartupPhase.DOUBLING_NANOS)
              : pass.deadline;
      state = pass.state;
      toNotify = takeDecided();
    }
    notifyWaiters(toNotify, pass);
    return state;
  }

  /**
   * Ends a call at any point: it gives up its slot or its place. Only the first time counts.
   *
   * @param latencyNanos how long the backend took, or had taken when the call was given up
   */
  public void leave(
      ConcurrencySlot pass, ConcurrencySlotOutcome result, long latencyNanos, long now) {
    ConcurrencySlot toNotify;
    synchronized (this) {
      if (pass.state == SlotState.WAITING) {
        line().remove(pass);
      } else if (pass.state == SlotState.ADMITTED) {
        if (result == ConcurrencySlotOutcome.SUCCEEDED) {
          latencies = Math.min(LATENCIES_IN_MEAN, latencies + 1);
          meanNanos += (latencyNanos - meanNanos) / latencies;
        }
        estimator.ended(pass, result, latencyNanos, inFlight, meanNanos, now);
        inFlight--;
      }
      pass.state = SlotState.ENDED;
      toNotify = fillSlots(now);
    }
    notifyWaiters(toNotify, null);
  }

  /** The backend has refused this call and asked for a pause, as with {@code Retry-After}. */
  public synchronized void pushedBack(ConcurrencySlot pass, long pauseNanos, long now) {
    if (pushback == null) {
      pushback = new RetryAfterThrottle(now);
    }
    pushback.refused(pass, pauseNanos, now);
  }

  /** Cuts the limit to a share of what is in use, on outside evidence such as the backend's CPU. */
  public synchronized void cut(double share) {
    if (peak > 0) {
      double floor = bounds.isFixed() ? 1 : bounds.min();
      ceiling = Math.max(floor, share * Math.min(limit(), peak));
    }
    peak = inFlight;
  }

  /** Undoes one step of the cuts. */
  public void restore(long now) {
    ConcurrencySlot toNotify;
    synchronized (this) {
      ceiling = ceiling * RESTORE_STEP + 1;
      if (ceiling >= estimator.limit()) {
        ceiling = Double.POSITIVE_INFINITY;
      }
      peak = inFlight;
      toNotify = fillSlots(now);
    }
    notifyWaiters(toNotify, null);
  }

  public synchronized int limit() {
    return (int) Math.min(estimator.limit(), ceiling);
  }

  public synchronized int inFlight() {
    return inFlight;
  }

  public synchronized int waiting() {
    return line == null ? 0 : line.size();
  }

  /** The calls that were ever rejected. */
  public synchronized long sheds() {
    return sheds;
  }

  private void arrive(ConcurrencySlot pass, long now) {
    if (pushback != null && pushback.isOver(now)) {
      pushback = null;
    }
    if (pushback != null && !pushback.lets(pass, now)) {
      sheds++;
      pass.state = SlotState.SHED;
      return;
    }
    estimator.arrived(inFlight >= estimator.limit() && ceiling > estimator.limit());
    if (inFlight < limit() && (line == null || line.best() == null)) {
      admit(pass, now);
      return;
    }
    pass.state = SlotState.WAITING;
    pass.arrivedAt = now;
    boolean isShedding = line().add(pass) && !(estimator.isRising(now) && ceiling > limit());
    long usual = isShedding ? overloadPatience() : burstPatience(now);
    pass.deadline = now + (pass.patience == ConcurrencySlot.AS_LOAD_ALLOWS ? usual : pass.patience);
    if (line().size() > ConcurrencyWaitQueue.MAX_WAITING) {
      ConcurrencySlot worst = line().worst();
      shed(worst);
      noteDecided(worst);
    }
  }

  private long overloadPatience() {
    return Math.max(MIN_PATIENCE_NANOS, Math.min((long) (0.4 * meanNanos), MAX_PATIENCE_NANOS));
  }

  private long burstPatience(long now) {
    long least = estimator.isStarting(now) ? STARTING_PATIENCE_NANOS : MIN_BURST_PATIENCE_NANOS;
    return Math.max(least, Math.min((long) (3 * meanNanos), MAX_PATIENCE_NANOS));
  }

  private @Nullable ConcurrencySlot fillSlots(long now) {
    admitWaiting(now);
    return takeDecided();
  }

  private void admitWaiting(long now) {
    while (line != null && line.size() > 0 && inFlight < limit()) {
      ConcurrencySlot next = line.best();
      if (next == null) {
        return;
      }
      SamePriorityWaiters tier = line.remove(next);
      if (now - next.arrivedAt > overloadPatience()) {
        tier.noteLongWait();
      }
      admit(next, now);
      noteDecided(next);
    }
  }

  private void admit(ConcurrencySlot pass, long now) {
    pass.state = SlotState.ADMITTED;
    pass.admittedAt = now;
    pass.inFlightAtAdmission = ++inFlight;
    peak = Math.max(peak, inFlight);
    if (line != null) {
      line.admitted(pass, estimator.limit());
    }
    if (pushback != null) {
      pushback.admitted(pass, now);
    }
  }

  private void shed(ConcurrencySlot pass) {
    line().remove(pass).noteShed();
    sheds++;
    pass.state = SlotState.SHED;
  }

  private ConcurrencyWaitQueue line() {
    if (line == null) {
      line = new ConcurrencyWaitQueue();
    }
    return line;
  }

  private void noteDecided(ConcurrencySlot pass) {
    pass.nextDecided = decided;
    decided = pass;
  }

  private @Nullable ConcurrencySlot takeDecided() {
    ConcurrencySlot first = decided;
    decided = null;
    return first;
  }

  private static void notifyWaiters(
      @Nullable ConcurrencySlot first, @Nullable ConcurrencySlot asking) {
    for (ConcurrencySlot pass = first; pass != null; ) {
      ConcurrencySlot next = pass.nextDecided;
      pass.nextDecided = null;
      if (pass != asking) {
        pass.decided.run();
      }
      pass = next;
    }
  }
}
