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
 * <p>One lock guards the state, and publishes a {@link StateSnapshot} of what cannot change before
 * a given time. Until then a permit or a refusal is one read. A success that cannot open the
 * breaker only adds to a striped counter, which the next holder of the lock enters before anything
 * else; so a healthy breaker shares no written memory between threads, and still opens on the exact
 * call.
 *
 * <p>A call may name its client. Where one client alone makes the calls that meet a trigger, the
 * breaker opens for that client and not for the others; see {@link BreakerClientIsolation}.
 */
public final class BreakerStateMachine {
  /** What {@link #acquire} gives in place of a permit. */
  public static final long REFUSED = -1;

  /** In place of a client, for a call whose result no client can have caused. */
  public static final long ANY_CLIENT = 0;

  /** Longer than a call usually may take, so that only a lost probe gives up its slot. */
  private static final long MIN_PROBE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final long PROBING_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Nothing says when a breaker that is held open will be let go. */
  private static final long HELD_RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final String ONE_CLIENT = "one client made the bad calls, and it alone is refused";

  private static final int CHANGES_KEPT = 32;

  /** Holds for any time before {@code until}. */
  private record StateSnapshot(
      BreakerState state, long generation, long until, long harmlessBelowNanos) {}

  private final Consumer<BreakerStateChange> listener;
  private final LongAdder[] calls =
      Stream.generate(LongAdder::new).limit(CallOutcome.values().length).toArray(LongAdder[]::new);
  private final LongAdder rejections = new LongAdder();
  private final AtomicLongArray openings = new AtomicLongArray(BreakerOpenReason.values().length);

  /** Its own successes that were put off. They are not in {@link #calls}. */
  private final LongAdder harmless = new LongAdder();

  private final LongAdder harmlessObserved = new LongAdder();
  private volatile StateSnapshot view = new StateSnapshot(CLOSED, 0, Long.MIN_VALUE, 0);

  private final BreakerClientIsolation isolation = new BreakerClientIsolation();

  // The lock guards everything from here on.
  private final Object lock = new Object();
  private final HalfOpenProbeSlots probes = new HalfOpenProbeSlots();
  private final List<BreakerStateChange> unreported = new ArrayList<>();
  private final ArrayDeque<BreakerStateChange> recent = new ArrayDeque<>(0);
  private boolean held;
  private BreakerSettings settings;
  private BreakerTriggerEvaluator evidence;
  private BreakerState state = CLOSED;
  private long time;
  private long serial;
  private long generation;
  private long harmlessEntered;
  private long openSince;
  private boolean observedWhileOpen;
  private int goodProbes;

  /** What the last trigger to be met would open the breaker for. */
  private BreakerOpenReason lastReason = BreakerOpenReason.ERROR_RATE;

  /**
   * A closed breaker.
   *
   * @param listener told of each change of state, outside the lock, by the thread that notices it
   * @throws IllegalArgumentException if the settings are out of range
   */
  public BreakerStateMachine(
      BreakerSettings settings, Consumer<BreakerStateChange> listener, long now) {
    settings.check();
    this.settings = settings;
    this.listener = listener;
    evidence = new BreakerTriggerEvaluator(settings, now);
    isolation.setBlockLength(settings.openFor());
    time = now;
  }

  /** A permit for one call, or a negative number, which counts as a rejection. */
  public long acquire(long client, long now) {
    StateSnapshot seen = viewAt(now);
    long permit =
        switch (stateFor(seen, client, now)) {
          case CLOSED -> seen.generation;
          case HALF_OPEN -> acquireProbe(client, now);
          case OPEN -> REFUSED;
        };
    if (permit == REFUSED) {
      rejections.increment();
    }
    return permit;
  }

  /** Whether {@link #acquire} would give a permit. Takes none, and counts nothing. */
  public boolean admits(long client, long now) {
    return retryAfterNanos(client, now) == 0;
  }

  /** How long until a retry is worth making: zero if at once, and a guess while probes are out. */
  public long retryAfterNanos(long client, long now) {
    StateSnapshot seen = viewAt(now);
    return switch (stateFor(seen, client, now)) {
      case CLOSED -> 0;
      case HALF_OPEN -> hasFreeProbe(client, now) ? 0 : PROBING_RETRY_NANOS;
      case OPEN -> {
        if (seen.state != OPEN) {
          yield Math.max(1, isolation.blockedNanos(client, now));
        }
        yield seen.until == BreakerWindowTotals.NEVER ? HELD_RETRY_NANOS : seen.until - now;
      }
    };
  }

  /** Ends a permitted call and judges it. */
  public void record(long permit, long client, CallOutcome outcome, long latencyNanos, long now) {
    end(permit, client, outcome, latencyNanos, now, true);
  }

  /** Whether this is the permit of a probe whose result is awaited. */
  public boolean isProbe(long permit) {
    StateSnapshot seen = view;
    return seen.state == HALF_OPEN && permit > seen.generation;
  }

  /** Frees the slot of a probe that is now waiting for its client. Its result still counts. */
  public void releaseProbe(long permit, long client) {
    synchronized (lock) {
      if (probes.release(permit)) {
        isolation.onProbeEnded(client, false);
      }
    }
  }

  /**
   * Ends a permitted call of a breaker that judges the calls it {@linkplain #observe observes}, in
   * place of its own. Only a probe's outcome decides anything.
   */
  public void recordUnjudged(
      long permit, long client, CallOutcome outcome, long latencyNanos, long now) {
    end(permit, client, outcome, latencyNanos, now, false);
  }

  /**
   * Judges a call that this breaker watches and may not have permitted. Such calls go on while it
   * is open, and keep it open for as long as they meet a trigger's conditions. After that its own
   * probes close it, as they do any breaker.
   */
  public void observe(long client, CallOutcome outcome, long latencyNanos, long now) {
    if (outcome == CallOutcome.IGNORED || isolation.blockedNanos(client, now) > 0) {
      return;
    }
    if (isHarmless(view, client, outcome, latencyNanos, now)) {
      harmlessObserved.increment();
      return;
    }
    List<BreakerStateChange> changes;
    synchronized (lock) {
      catchUp(now);
      observedWhileOpen |= state == OPEN;
      evidence.add(outcome == CallOutcome.FAILURE, latencyNanos, time);
      recordClient(client, outcome, latencyNanos);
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
    List<BreakerStateChange> changes;
    synchronized (lock) {
      catchUp(now);
      settings = next;
      isolation.setBlockLength(next.openFor());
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
    List<BreakerStateChange> changes;
    synchronized (lock) {
      if (wanted == (held ? state : null)) {
        return;
      }
      catchUp(now);
      held = wanted != null;
      evidence = new BreakerTriggerEvaluator(settings, time);
      probes.clear();
      isolation.reset();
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
  public List<BreakerStateChange> recentChanges() {
    synchronized (lock) {
      return List.copyOf(recent);
    }
  }

  public BreakerState state(long now) {
    return viewAt(now).state;
  }

  /** The state as this client meets it. */
  public BreakerState state(long client, long now) {
    return stateFor(viewAt(now), client, now);
  }

  /** Permitted calls that have ended this way, ever. */
  public long calls(CallOutcome outcome) {
    return calls[outcome.ordinal()].sum() + (outcome == CallOutcome.SUCCESS ? harmless.sum() : 0);
  }

  /** Calls that were refused a permit, ever. */
  public long rejections() {
    return rejections.sum();
  }

  /** Openings for this reason, ever, as of the last time that the state was asked for. */
  public long openings(BreakerOpenReason reason) {
    return openings.get(reason.ordinal());
  }

  private StateSnapshot viewAt(long now) {
    StateSnapshot seen = view;
    if (now < seen.until) {
      return seen;
    }
    List<BreakerStateChange> changes;
    synchronized (lock) {
      catchUp(now);
      changes = publish();
      seen = view;
    }
    changes.forEach(listener);
    return seen;
  }

  private BreakerState stateFor(StateSnapshot seen, long client, long now) {
    if (isolation.blockedNanos(client, now) > 0) {
      return OPEN;
    }
    return seen.state == CLOSED || isolation.exempts(client) ? CLOSED : seen.state;
  }

  private boolean hasFreeProbe(long client, long now) {
    synchronized (lock) {
      return probes.hasRoom(settings.probes(), client, now);
    }
  }

  private long acquireProbe(long client, long now) {
    synchronized (lock) {
      if (state == CLOSED) {
        return generation;
      }
      if (state == OPEN || !hasFreeProbe(client, now)) {
        return REFUSED;
      }
      probes.take(
          ++serial, client, now, now + Math.max(MIN_PROBE_NANOS, settings.openFor().toNanos()));
      return serial;
    }
  }

  private void end(
      long permit, long client, CallOutcome outcome, long latencyNanos, long now, boolean counted) {
    if (permit < 0) {
      throw new IllegalArgumentException("a refused call has no outcome");
    }
    StateSnapshot seen = view;
    if (permit == seen.generation
        && counted
        && isHarmless(seen, client, outcome, latencyNanos, now)) {
      harmless.increment();
      return;
    }
    calls[outcome.ordinal()].increment();
    boolean informative = counted && outcome != CallOutcome.IGNORED;
    if (permit == seen.generation && !informative) {
      return;
    }
    List<BreakerStateChange> changes;
    synchronized (lock) {
      catchUp(now);
      boolean hadSlot = probes.release(permit);
      if (state == HALF_OPEN && permit > generation) {
        if (outcome != CallOutcome.IGNORED) {
          recordProbe(client, outcome, latencyNanos);
        } else if (hadSlot) {
          isolation.onProbeEnded(client, false);
        }
      } else if (permit == generation && informative) {
        if (state == CLOSED) {
          evidence.add(outcome == CallOutcome.FAILURE, latencyNanos, time);
        }
        recordClient(client, outcome, latencyNanos);
      } else if (informative && outcome == CallOutcome.FAILURE && isolation.exempts(client)) {
        // It began before the suspect was found. A success of that age would prove nothing.
        recordClient(client, outcome, latencyNanos);
      }
      changes = publish();
    }
    changes.forEach(listener);
  }

  /** Whether a call may be left for the next holder of the lock to enter. */
  private boolean isHarmless(
      StateSnapshot seen, long client, CallOutcome outcome, long latencyNanos, long now) {
    return outcome == CallOutcome.SUCCESS
        && latencyNanos < seen.harmlessBelowNanos
        && now < seen.until
        && !isolation.awaitsSuccessOf(client);
  }

  private void recordClient(long client, CallOutcome outcome, long latencyNanos) {
    switch (isolation.classify(
        client, evidence.isBad(outcome == CallOutcome.FAILURE, latencyNanos))) {
      case NOTHING -> {}
      case SUSPECT_ALONE -> {
        if (state == CLOSED) {
          isolation.dropSuspect();
        } else {
          isolation.blockSuspect(openSince);
          close("another call succeeded; " + ONE_CLIENT);
        }
      }
      case OUTAGE -> {
        isolation.reset();
        if (state == CLOSED) {
          open(lastReason, "other clients' calls are failing too", time);
        }
      }
    }
  }

  private void recordProbe(long client, CallOutcome outcome, long latencyNanos) {
    boolean failed = outcome == CallOutcome.FAILURE;
    boolean slow = settings.openWhen().stream().anyMatch(t -> t.isMetBySuccessesOf(latencyNanos));
    if (failed && client == ANY_CLIENT) {
      isolation.dropSuspect();
    }
    isolation.onProbeEnded(client, !failed && !slow);
    if (failed || slow) {
      String took = "a probe took " + BreakerTriggerEvaluator.time(latencyNanos);
      open(BreakerOpenReason.PROBE, failed ? "a probe failed" : took, time);
    } else if (++goodProbes >= settings.closeAfter()) {
      close((goodProbes == 1 ? "a probe" : goodProbes + " probes") + " succeeded");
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
    isolation.removeExpiredBlocks(time);
    makeDueChanges();
  }

  private void makeDueChanges() {
    if (state == CLOSED && !held) {
      evidence.passUntilMet(time);
      long at = evidence.metAt();
      BreakerTrigger met = evidence.metBy(Math.min(at, time));
      if (met != null) {
        trip(met, at);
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
    return held ? BreakerWindowTotals.NEVER : openSince + settings.openFor().toNanos();
  }

  private void trip(BreakerTrigger met, long at) {
    String words = evidence.describe(met);
    lastReason = met.reason();
    if (isolation.onTrigger(evidence.badCallsBehind(met), at)) {
      evidence = new BreakerTriggerEvaluator(settings, at);
      moveTo(CLOSED, words + ", but " + ONE_CLIENT, at);
    } else {
      open(lastReason, words, at);
    }
  }

  private void close(String reason) {
    evidence = new BreakerTriggerEvaluator(settings, time);
    probes.clear();
    isolation.dropSuspect();
    moveTo(CLOSED, reason, time);
  }

  private void open(BreakerOpenReason reason, String words, long at) {
    openings.incrementAndGet(reason.ordinal());
    openSince = at;
    observedWhileOpen = false;
    moveTo(OPEN, words, at);
  }

  private void moveTo(BreakerState next, String reason, long at) {
    BreakerStateChange change = new BreakerStateChange(state, next, reason, at);
    unreported.add(change);
    if (recent.size() == CHANGES_KEPT) {
      recent.removeFirst();
    }
    recent.addLast(change);
    state = next;
    generation = ++serial;
  }

  /** Ends a turn under the lock, and gives the changes to tell of once it is released. */
  private List<BreakerStateChange> publish() {
    makeDueChanges();
    long until =
        switch (state) {
          case CLOSED -> held ? BreakerWindowTotals.NEVER : evidence.nextChange();
          case HALF_OPEN -> BreakerWindowTotals.NEVER;
          case OPEN -> openUntil();
        };
    long harmlessBelow = state == CLOSED ? evidence.harmlessBelowNanos() : 0;
    StateSnapshot old = view;
    if (old.generation != generation
        || old.until != until
        || old.harmlessBelowNanos != harmlessBelow) {
      view = new StateSnapshot(state, generation, until, harmlessBelow);
    }
    if (unreported.isEmpty()) {
      return List.of();
    }
    List<BreakerStateChange> changes = List.copyOf(unreported);
    unreported.clear();
    return changes;
  }
}
