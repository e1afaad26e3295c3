package dev.weir.gateway.proxy;

import dev.weir.engine.Admission;
import dev.weir.gateway.loop.Deadline;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.Problem;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A request's slot at an upstream that has a {@code concurrency}. It is held only while the
 * upstream is the one that is waited for, so that slow callers cannot use the slots up.
 */
final class Slot {
  /** How long a body that is passed on as it comes may keep the upstream waiting. */
  private static final long UPLOAD_GRACE_NANOS = 100_000_000;

  private final Admission admission;
  private final Loop loop;

  /** Set while the request's body is on its way. */
  private @Nullable Deadline grace;

  Slot(Admission admission, Loop loop) {
    this.admission = admission;
    this.loop = loop;
  }

  /** The request's head has been sent, and the rest of its body is still with the caller. */
  void uploading(BooleanSupplier serverKeepsUp) {
    uploaded();
    grace = loop.deadline(() -> lookAtUpload(serverKeepsUp));
    grace.set(loop.now() + UPLOAD_GRACE_NANOS);
  }

  private void lookAtUpload(BooleanSupplier serverKeepsUp) {
    if (serverKeepsUp.getAsBoolean()) {
      abandon();
    } else {
      uploading(serverKeepsUp);
    }
  }

  void uploaded() {
    if (grace != null) {
      grace.cancel();
      grace = null;
    }
  }

  /**
   * Frees the slot, once the upstream has answered or failed. A later call can only add a pause.
   *
   * @param status the upstream's, or 0
   * @param pauseNanos what the upstream asked for, or {@link RetryAfter#NONE}
   */
  void end(int status, @Nullable Problem problem, long latencyNanos, long pauseNanos) {
    uploaded();
    if (pauseNanos != RetryAfter.NONE) {
      admission.pushedBack(pauseNanos, loop.now());
    }
    if (problem == Problem.TIMED_OUT) {
      admission.timedOut();
    }
    admission.ended(problem != null, status, latencyNanos, loop.now());
  }

  /** Frees the slot if it is still held. */
  void abandon() {
    if (grace == null) {
      admission.abandon(loop.now());
    } else {
      uploaded();
      admission.withdraw(loop.now());
    }
  }
}
