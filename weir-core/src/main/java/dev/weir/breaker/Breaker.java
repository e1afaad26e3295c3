package dev.weir.breaker;

import static dev.weir.breaker.BreakerState.CLOSED;
import static dev.weir.breaker.BreakerState.HALF_OPEN;
import static dev.weir.breaker.BreakerState.OPEN;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A circuit breaker. {@link #acquire} a permit for each call, and {@link #record} it once when the
 * call ends, however it ends. Thread-safe. Every {@code now} is monotonic nanoseconds.
 *
 * <p>There are no timers: the state catches up whenever it is asked, and comes out the same however
 * often that is. Permits are serial numbers. Each change of state takes a new one as its
 * generation, which every call shares while closed, so a result from before the change is told
 * apart and does no harm. Each probe has a number of its own.
 *
 * <p>One lock guards the state, and publishes a {@link View} of what cannot change before a given
 * time. Until then a permit or a refusal is one read. A success that cannot open the breaker only
 * adds to a striped counter, which the next holder of the lock enters before anything else; so a
 * healthy breaker shares no written memory between threads, and still opens on the exact call.
 */
public final class Breaker {
  /** What {@link #acquire} gives in place of a permit. */
  public static final long REFUSED = -1;

  /** Longer than a call usually may take, so that only a lost probe gives up its slot. */
  private static final long MIN_PROBE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final long PROBING_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Nothing says when a breaker that is held open will be let go. */
  private static final long HELD_RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final int CHANGES_KEPT = 32;

  /** Holds for any time before {@code until}. */
  private record View(BreakerState state, long generation, long until, long harmlessBelowNanos) {}

  private final Consumer<StateChange> listener;
  private final LongAdder[] calls =
      Stream.generate(LongAdder::new).limit(Outcome.values().length).toArray(LongAdder[]::new);
  private final LongAdder rejections = new LongAdder();
  private final AtomicLongArray openings = new AtomicLongArray(OpenReason.values().length);

  /** Its own successes that were put off. They are not in {@link #calls}. */
  private final LongAdder harmless = new LongAdder();

  private final LongAdder harmlessObserved = new LongAdder();
  private volatile View view = new View(CLOSED, 0, Long.MIN_VALUE, 0);

  // The lock guards everything from here on.
  private final Object lock = new Object();
  private final ProbeSlots probes = new ProbeSlots();
  private final List<StateChange> untold = new ArrayList<>();
  private final ArrayDeque<StateChange> recent = new ArrayDeque<>(0);
  private boolean held;
  private BreakerSettings settings;
  private Evidence evidence;
  private BreakerState state = CLOSED;
  private long time;
  private long serial;
  private long generation;
  private long harmlessEntered;
  private long openSince;
  private boolean observedWhileOpen;
  private int goodProbes;

  /**
   * A closed breaker.
   *
   * @param listener told of each change of state, outside the lock, by the thread that notices it
   * @throws IllegalArgumentException if the settings are out of range
   */
  public Breaker(BreakerSettings settings, Consumer<StateChange> listener, long now) {
    settings.check();
    this.settings = settings;
    this.listener = listener;
    evidence = new Evidence(settings, now);
    time = now;
  }

  /** A permit for one call, or a negative number, which counts as a rejection. */
  public long acquire(long now) {
    View seen = viewAt(now);
    long permit =
        switch (seen.state) {
          case CLOSED -> seen.generation;
          case HALF_OPEN -> acquireProbe(now);
          case OPEN -> REFUSED;
        };
    if (permit == REFUSED) {
      rejections.increment();
    }
    return permit;
  }

  /** Whether {@link #acquire} would give a permit. Takes none, and counts nothing. */
  public boolean admits(long now) {
    return retryAfterNanos(now) == 0;
  }

  /** How long until a retry is worth making: zero if at once, and a guess while probes are out. */
  public long retryAfterNanos(long now) {
    View seen = viewAt(now);
    return switch (seen.state) {
      case CLOSED -> 0;
      case HALF_OPEN -> hasFreeProbe(now) ? 0 : PROBING_RETRY_NANOS;
      case OPEN -> seen.until == RecentCalls.NEVER ? HELD_RETRY_NANOS : seen.until - now;
    };
  }

  /** Ends a permitted call and judges it. */
  public void record(long permit, Outcome outcome, long latencyNanos, long now) {
    end(permit, outcome, latencyNanos, now, true);
  }

  /**
   * Ends a permitted call of a breaker that judges the calls it {@linkplain #observe observes}, in
   * place of its own. Only a probe's outcome decides anything.
   */
  public void recordUnjudged(long permit, Outcome outcome, long latencyNanos, long now) {
    end(permit, outcome, latencyNanos, now, false);
  }

  /**
   * Judges a call that this breaker watches and may not have permitted. Such calls go on while it
   * is open, and keep it open for as long as they meet a trigger's conditions. After that its own
   * probes close it, as they do any breaker.
   */
  public void observe(Outcome outcome, long latencyNanos, long now) {
    if (outcome == Outcome.IGNORED) {
      return;
    }
    if (isHarmless(view, outcome, latencyNanos, now)) {
      harmlessObserved.increment();
      return;
    }
    List<StateChange> changes;
    synchronized (lock) {
      catchUp(now);
      observedWhileOpen |= state == OPEN;
      evidence.add(outcome == Outcome.FAILURE, latencyNanos, time);
      changes = publish();
    }
    changes.forEach(listener);
  }

  /**
   * Changes the settings and keeps the state. The window's calls are kept too, unless the new
   * settings measure something else of them.
   */
  public void reconfigure(BreakerSettings next, long now) {
    next.check();
    List<StateChange> changes;
    synchronized (lock) {
      catchUp(now);
      settings = next;
      evidence = evidence.under(next, time);
      changes = publish();
    }
    changes.forEach(listener);
  }

  /**
   * Keeps it open or closed, whatever its calls do. Null lets go of any hold, which leaves it
   * closed with an empty window.
   */
  public void hold(@Nullable BreakerState wanted, long now) {
    List<StateChange> changes;
    synchronized (lock) {
      if (wanted == (held ? state : null)) {
        return;
      }
      catchUp(now);
      held = wanted != null;
      evidence = new Evidence(settings, time);
      probes.clear();
      if (wanted == null) {
        moveTo(CLOSED, "the override has ended", time);
      } else {
        moveTo(wanted, "held " + wanted.label() + " by an override", time);
      }
      changes = publish();
    }
    changes.forEach(listener);
  }

  /** The last changes of state, oldest first, as of the last time that the state was asked for. */
  public List<StateChange> recentChanges() {
    synchronized (lock) {
      return List.copyOf(recent);
    }
  }

  public BreakerState state(long now) {
    return viewAt(now).state;
  }

  /** Permitted calls that have ended this way, ever. */
  public long calls(Outcome outcome) {
    return calls[outcome.ordinal()].sum() + (outcome == Outcome.SUCCESS ? harmless.sum() : 0);
  }

  /** Calls that were refused a permit, ever. */
  public long rejections() {
    return rejections.sum();
  }

  /** Openings for this reason, ever, as of the last time that the state was asked for. */
  public long openings(OpenReason reason) {
    return openings.get(reason.ordinal());
  }

  private View viewAt(long now) {
    View seen = view;
    if (now < seen.until) {
      return seen;
    }
    List<StateChange> changes;
    synchronized (lock) {
      catchUp(now);
      changes = publish();
      seen = view;
    }
    changes.forEach(listener);
    return seen;
  }

  private boolean hasFreeProbe(long now) {
    synchronized (lock) {
      return probes.inFlight(now) < settings.probes();
    }
  }

  private long acquireProbe(long now) {
    synchronized (lock) {
      if (state == CLOSED) {
        return generation;
      }
      if (state == OPEN || !hasFreeProbe(now)) {
        return REFUSED;
      }
      probes.take(++serial, now + Math.max(MIN_PROBE_NANOS, settings.openFor().toNanos()));
      return serial;
    }
  }

  private void end(long permit, Outcome outcome, long latencyNanos, long now, boolean judged) {
    if (permit < 0) {
      throw new IllegalArgumentException("a refused call has no outcome");
    }
    View seen = view;
    if (permit == seen.generation && judged && isHarmless(seen, outcome, latencyNanos, now)) {
      harmless.increment();
      return;
    }
    calls[outcome.ordinal()].increment();
    boolean telling = judged && outcome != Outcome.IGNORED;
    if (permit == seen.generation && !telling) {
      return;
    }
    List<StateChange> changes;
    synchronized (lock) {
      catchUp(now);
      probes.release(permit);
      if (state == CLOSED && permit == generation && telling) {
        evidence.add(outcome == Outcome.FAILURE, latencyNanos, time);
      } else if (state == HALF_OPEN && permit > generation && outcome != Outcome.IGNORED) {
        judgeProbe(outcome, latencyNanos);
      }
      changes = publish();
    }
    changes.forEach(listener);
  }

  /** Whether a call may be left for the next holder of the lock to enter. */
  private static boolean isHarmless(View seen, Outcome outcome, long latencyNanos, long now) {
    return outcome == Outcome.SUCCESS && latencyNanos < seen.harmlessBelowNanos && now < seen.until;
  }

  private void judgeProbe(Outcome outcome, long latencyNanos) {
    if (outcome == Outcome.FAILURE) {
      open(OpenReason.PROBE, "a probe failed", time);
    } else if (settings.openWhen().stream().anyMatch(t -> t.isMetBySuccessesOf(latencyNanos))) {
      open(OpenReason.PROBE, "a probe took " + Evidence.time(latencyNanos), time);
    } else if (++goodProbes >= settings.closeAfter()) {
      evidence = new Evidence(settings, time);
      probes.clear();
      moveTo(CLOSED, (goodProbes == 1 ? "a probe" : goodProbes + " probes") + " succeeded", time);
    }
  }

  /** Enters the successes that were put off, then whatever time has brought since. */
  private void catchUp(long now) {
    long putOff = harmless.sum() + harmlessObserved.sum() - harmlessEntered;
    if (putOff > 0) {
      harmlessEntered += putOff;
      evidence.addQuickSuccesses(putOff, time);
    }
    // Threads read the clock before they reach the lock, so their times arrive out of order.
    time = Math.max(time, now);
    makeDueChanges();
  }

  private void makeDueChanges() {
    if (state == CLOSED && !held) {
      evidence.passUntilMet(time);
      long at = evidence.metAt();
      Trigger met = evidence.metBy(Math.min(at, time));
      if (met != null) {
        open(met.reason(), evidence.describe(met), at);
      }
    }
    while (state == OPEN && openUntil() <= time) {
      long at = openUntil();
      evidence.passUntil(at);
      if (observedWhileOpen && evidence.holds()) {
        openSince = at;
        observedWhileOpen = false;
      } else {
        goodProbes = 0;
        moveTo(HALF_OPEN, "the open time is over", at);
      }
    }
    evidence.passUntil(time);
  }

  private long openUntil() {
    return held ? RecentCalls.NEVER : openSince + settings.openFor().toNanos();
  }

  private void open(OpenReason reason, String words, long at) {
    openings.incrementAndGet(reason.ordinal());
    openSince = at;
    observedWhileOpen = false;
    moveTo(OPEN, words, at);
  }

  private void moveTo(BreakerState next, String reason, long at) {
    StateChange change = new StateChange(state, next, reason, at);
    untold.add(change);
    if (recent.size() == CHANGES_KEPT) {
      recent.removeFirst();
    }
    recent.addLast(change);
    state = next;
    generation = ++serial;
  }

  /** Ends a turn under the lock, and gives the changes to tell of once it is released. */
  private List<StateChange> publish() {
    makeDueChanges();
    long until =
        switch (state) {
          case CLOSED -> held ? RecentCalls.NEVER : evidence.nextChange();
          case HALF_OPEN -> RecentCalls.NEVER;
          case OPEN -> openUntil();
        };
    long harmlessBelow = state == CLOSED ? evidence.harmlessBelowNanos() : 0;
    View old = view;
    if (old.generation != generation
        || old.until != until
        || old.harmlessBelowNanos != harmlessBelow) {
      view = new View(state, generation, until, harmlessBelow);
    }
    if (untold.isEmpty()) {
      return List.of();
    }
    List<StateChange> changes = List.copyOf(untold);
    untold.clear();
    return changes;
  }
}
