package dev.weir.engine;

import dev.weir.overload.Gate;
import dev.weir.overload.Pass;
import dev.weir.overload.Result;
import org.jspecify.annotations.Nullable;

/** One request's slot at one upstream, or its wait for one. Only the request's lane may call it. */
public final class Admission {
  private final Gate gate;
  private final Pass pass;
  private final Lane lane;
  private final Runnable resume;

  /** A preflight is far quicker than its route's calls, so its time would mislead. */
  private final boolean timed;

  private Lane.@Nullable Alarm alarm;
  private Pass.State state = Pass.State.NEW;
  private long admittedAt;
  private boolean timedOut;

  Admission(Inlet inlet, Facts facts, Lane lane, Runnable resume) {
    this.gate = inlet.gate();
    this.lane = lane;
    this.resume = resume;
    this.timed = facts.kind != Facts.Kind.PREFLIGHT;
    this.pass =
        new Pass(
            inlet.baseline(),
            facts.priority(),
            inlet.callers().fingerprint(facts),
            () -> lane.execute(this::wake));
  }

  /** While this answers {@code WAITING}, {@code resume} runs when it is worth asking again. */
  public Pass.State advance(long now) {
    cancelAlarm();
    state = gate.poll(pass, now);
    admittedAt = now;
    if (state == Pass.State.WAITING) {
      alarm = lane.schedule(this::wake, pass.lookAgainAt());
    }
    return state;
  }

  /** For a request that was shed: at least 1. */
  long retrySeconds() {
    return Math.max(1, Ticket.wholeSeconds(pass.retryNanos()));
  }

  /** Notes that the upstream did not answer in time. */
  public void timedOut() {
    timedOut = true;
  }

  /** Notes that the upstream answered 429 or 503 and asked for this pause. */
  public void pushedBack(long pauseNanos, long now) {
    gate.pushedBack(pass, pauseNanos, now);
  }

  /**
   * Gives up the slot once the upstream has answered or failed.
   *
   * @param status the upstream's, or 0
   */
  public void ended(boolean failed, int status, long latencyNanos, long now) {
    Result result = failed || status >= 400 ? Result.FAILED : Result.ANSWERED;
    leave(timedOut || status == 504 ? Result.TIMED_OUT : result, latencyNanos, now);
  }

  /** Gives up the slot or the wait, at any point. After {@link #ended} it does nothing. */
  public void abandon(long now) {
    boolean wasSent = state == Pass.State.ADMITTED;
    leave(wasSent ? Result.FAILED : Result.UNUSED, now - admittedAt, now);
  }

  /** Gives up the slot of a call whose time is its caller's doing, and says nothing of load. */
  public void withdraw(long now) {
    leave(Result.UNUSED, 0, now);
  }

  private void leave(Result result, long latencyNanos, long now) {
    if (state != Pass.State.ENDED && state != Pass.State.SHED) {
      cancelAlarm();
      state = Pass.State.ENDED;
      gate.leave(pass, timed ? result : Result.UNUSED, latencyNanos, now);
    }
  }

  private void wake() {
    if (state == Pass.State.WAITING) {
      resume.run();
    }
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel();
      alarm = null;
    }
  }
}
