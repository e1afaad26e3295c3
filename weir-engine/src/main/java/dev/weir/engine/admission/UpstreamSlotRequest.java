package dev.weir.engine.admission;

import dev.weir.engine.limit.RetryAfterSeconds;
import dev.weir.engine.route.RouteConcurrencyGate;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.overload.ConcurrencySlot;
import dev.weir.overload.ConcurrencySlotOutcome;
import dev.weir.schedule.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * One request's slot at one upstream, or its wait for one. Only the request's scheduler may call
 * it.
 */
public final class UpstreamSlotRequest {
  private final ConcurrencyGate gate;
  private final ConcurrencySlot slot;
  private final Scheduler scheduler;
  private final Runnable resume;

  /** Whether the gate learns from its result and its latency. */
  private final boolean timed;

  private Scheduler.@Nullable ScheduledTask timer;
  private ConcurrencySlot.SlotState state = ConcurrencySlot.SlotState.NEW;
  private long admittedAt;
  private boolean timedOut;

  UpstreamSlotRequest(
      RouteConcurrencyGate routeGate,
      RequestContext context,
      Scheduler scheduler,
      Runnable resume) {
    this.gate = routeGate.gate();
    this.scheduler = scheduler;
    this.resume = resume;
    this.timed = context.rules().countsAsCall();
    this.slot =
        new ConcurrencySlot(
            routeGate.baseline(),
            context.priority(),
            routeGate.clientKeys().fingerprint(context),
            () -> scheduler.execute(this::wake));
  }

  /** While this returns {@code WAITING}, {@code resume} runs when it is worth asking again. */
  public ConcurrencySlot.SlotState advance(long now) {
    cancelTimer();
    state = gate.poll(slot, now);
    admittedAt = now;
    if (state == ConcurrencySlot.SlotState.WAITING) {
      timer = scheduler.schedule(this::wake, slot.lookAgainAt());
    }
    return state;
  }

  /** For a request that was shed: at least 1. */
  long retrySeconds() {
    return Math.max(1, RetryAfterSeconds.roundUp(slot.retryNanos()));
  }

  /** Notes that the upstream did not respond in time. */
  public void timedOut() {
    timedOut = true;
  }

  /** Notes that the upstream responded with 429 or 503 and asked for this pause. */
  public void pushedBack(long pauseNanos, long now) {
    gate.pushedBack(slot, pauseNanos, now);
  }

  /**
   * Gives up the slot once the upstream has responded or failed.
   *
   * @param status the upstream's, or 0
   */
  public void ended(boolean failed, int status, long latencyNanos, long now) {
    ConcurrencySlotOutcome result =
        failed || status >= 400 ? ConcurrencySlotOutcome.FAILED : ConcurrencySlotOutcome.SUCCEEDED;
    leave(timedOut || status == 504 ? ConcurrencySlotOutcome.TIMED_OUT : result, latencyNanos, now);
  }

  /** Gives up the slot or the wait, at any point. After {@link #ended} it does nothing. */
  public void abandon(long now) {
    boolean wasSent = state == ConcurrencySlot.SlotState.ADMITTED;
    leave(
        wasSent ? ConcurrencySlotOutcome.FAILED : ConcurrencySlotOutcome.UNUSED,
        now - admittedAt,
        now);
  }

  /** Gives up the slot of a call whose time is its client's doing, and says nothing of load. */
  public void withdraw(long now) {
    leave(ConcurrencySlotOutcome.UNUSED, 0, now);
  }

  private void leave(ConcurrencySlotOutcome result, long latencyNanos, long now) {
    if (state != ConcurrencySlot.SlotState.ENDED && state != ConcurrencySlot.SlotState.SHED) {
      cancelTimer();
      state = ConcurrencySlot.SlotState.ENDED;
      gate.leave(slot, timed ? result : ConcurrencySlotOutcome.UNUSED, latencyNanos, now);
    }
  }

  private void wake() {
    if (state == ConcurrencySlot.SlotState.WAITING) {
      resume.run();
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
