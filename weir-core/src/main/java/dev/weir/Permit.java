package dev.weir;

import dev.weir.breaker.AsyncCallRunner;
import dev.weir.breaker.ExceptionClassifier;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A breaker's or a concurrency limiter's decision on one call. If it is granted, end it when the
 * call ends, with how it went; the time in between is the call's latency.
 *
 * <pre>{@code
 * try (Permit permit = breaker.tryAcquire()) {
 *   if (permit.granted() && send(request).statusCode() < 500) { permit.success(); }
 * }
 * }</pre>
 *
 * <p>Only the first outcome counts, and none does on a refusal. One thread uses it at a time.
 */
public final class Permit extends Decision implements AutoCloseable {
  enum PermitOutcome {
    SUCCESS,
    FAILURE,
    TIMEOUT,
    IGNORED
  }

  /** Is told how the call ended. */
  interface OutcomeListener {
    void ended(long serial, long startedAt, PermitOutcome outcome);
  }

  private final long serial;
  private final long startedAt;
  private @Nullable OutcomeListener issuer;

  Permit(OutcomeListener issuer, long serial, long startedAt) {
    super(Reason.GRANTED, 0);
    this.issuer = issuer;
    this.serial = serial;
    this.startedAt = startedAt;
  }

  Permit(Reason reason, long retryNanos) {
    super(reason, retryNanos);
    this.serial = 0;
    this.startedAt = 0;
  }

  /** The service did its work. */
  public void success() {
    end(PermitOutcome.SUCCESS);
  }

  /** The service failed. */
  public void failure() {
    end(PermitOutcome.FAILURE);
  }

  /**
   * The service did not respond in time: a failure, and to an adaptive limit a sign of overload.
   */
  public void timeout() {
    end(PermitOutcome.TIMEOUT);
  }

  /** The call says nothing about the service: it was never made, or its client gave up. */
  public void ignore() {
    end(PermitOutcome.IGNORED);
  }

  /** A {@link #failure}, unless it has ended already, as it has not if the call threw. */
  @Override
  public void close() {
    failure();
  }

  @Override
  void abandon() {
    ignore();
  }

  <T extends @Nullable Object, X extends Exception> T run(
      Task<T, X> task, Predicate<? super Throwable> isFailure) throws X {
    if (refused()) {
      throw new RefusedException(this);
    }
    T result;
    try {
      result = task.run();
    } catch (Throwable thrown) {
      endWith(thrown, isFailure);
      throw thrown;
    }
    success();
    return result;
  }

  /** Completes {@code result} as the task's stage does, and cancels that stage if it ends first. */
  <T extends @Nullable Object> void runAsync(
      Supplier<? extends CompletionStage<T>> task,
      Predicate<? super Throwable> isFailure,
      CompletableFuture<T> result) {
    if (refused()) {
      result.completeExceptionally(new RefusedException(this));
    }
    if (result.isDone()) {
      ignore();
      return;
    }
    AsyncCallRunner.start(
        task,
        result,
        (value, thrown) -> {
          if (thrown == null) {
            success();
            result.complete(value);
            return;
          }
          try {
            Throwable own = AsyncCallRunner.clientFailure(result);
            endWith(own == null ? thrown : own, isFailure);
          } finally {
            result.completeExceptionally(thrown);
          }
        });
  }

  private void endWith(Throwable thrown, Predicate<? super Throwable> isFailure) {
    Throwable cause = ExceptionClassifier.cause(thrown);
    try {
      if (cause instanceof RefusedException || ExceptionClassifier.isGivingUp(cause)) {
        ignore();
      } else if (!isFailure.test(cause)) {
        success();
      } else if (ExceptionClassifier.isTimeout(cause)) {
        timeout();
      }
    } finally {
      close();
    }
  }

  private void end(PermitOutcome outcome) {
    OutcomeListener listener = issuer;
    if (listener != null) {
      issuer = null;
      listener.ended(serial, startedAt, outcome);
    }
  }
}
