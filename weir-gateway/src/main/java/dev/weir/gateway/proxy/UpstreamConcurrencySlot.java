package dev.weir.gateway.proxy;

import dev.weir.engine.admission.UpstreamSlotRequest;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A request's slot at an upstream that has a {@code concurrency}. It is held only while the
 * upstream is the one that is waited for, so that slow clients cannot use the slots up.
 */
final class UpstreamConcurrencySlot {
  /** How long a body that is passed on as it comes may keep the upstream waiting. */
  private static final long UPLOAD_GRACE_NANOS = 100_000_000;

  private final UpstreamSlotRequest admission;
  private final WorkerEventLoop loop;

  /** Set while the request's body is on its way. */
  private @Nullable Deadline grace;

  /** The server's, or 0. */
  private int status;

  private @Nullable ProblemResponse problem;
  private long latencyNanos;
  private long pauseNanos = RetryAfter.NONE;

  UpstreamConcurrencySlot(UpstreamSlotRequest admission, WorkerEventLoop loop) {
    this.admission = admission;
    this.loop = loop;
  }

  /**
   * The request's header section has been sent, and the rest of its body is still with the client.
   */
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

  /** The server has sent a header section or, in gRPC, the trailers that hold its verdict. */
  void onResponse(int status, HttpHeaders headers, long latencyNanos) {
    this.status = status;
    this.latencyNanos = latencyNanos;
    pauseNanos = RetryAfter.pauseNanos(status, headers, loop.epochMillisAt(loop.now()));
  }

  void failed(ProblemResponse why, long latencyNanos) {
    problem = why;
    this.latencyNanos = latencyNanos;
  }

  /** The gate is notified of a request once, so of its last attempt. */
  void retried() {
    status = 0;
    problem = null;
    pauseNanos = RetryAfter.NONE;
  }

  /**
   * Tells the gate what the attempt came to. The slot is free from here, however long the
   * response's body takes, and a later call can only add a pause.
   */
  void end() {
    uploaded();
    if (pauseNanos != RetryAfter.NONE) {
      admission.pushedBack(pauseNanos, loop.now());
      pauseNanos = RetryAfter.NONE;
    }
    if (problem == ProblemResponse.TIMED_OUT) {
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
