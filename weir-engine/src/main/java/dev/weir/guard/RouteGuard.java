package dev.weir.guard;

import static java.util.Objects.requireNonNull;

import dev.weir.Decision;
import dev.weir.RefusedException;
import dev.weir.Task;
import dev.weir.breaker.AsyncCallRunner;
import dev.weir.breaker.ExceptionClassifier;
import dev.weir.embedded.EmbeddedCall;
import dev.weir.embedded.EmbeddedEngine;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.AttemptResult;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs each call in a {@link EmbeddedCall}. */
public final class RouteGuard implements Guard {

  private final EmbeddedEngine engine;
  private final String route;
  private final @Nullable String client;
  private final Predicate<? super Throwable> isFailure;
  private final Class<?> fallbackOn;

  RouteGuard(EmbeddedEngine engine, String route, Class<?> fallbackOn) {
    this(engine, route, null, thrown -> true, fallbackOn);
  }

  private RouteGuard(
      EmbeddedEngine engine,
      String route,
      @Nullable String client,
      Predicate<? super Throwable> isFailure,
      Class<?> fallbackOn) {
    this.engine = engine;
    this.route = route;
    this.client = client;
    this.isFailure = isFailure;
    this.fallbackOn = fallbackOn;
  }

  @Override
  public Guard forClient(@Nullable String name) {
    return new RouteGuard(engine, route, name, isFailure, fallbackOn);
  }

  @Override
  public Guard failureOn(Predicate<? super Throwable> test) {
    return new RouteGuard(engine, route, client, requireNonNull(test, "isFailure"), fallbackOn);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T call(Task<T, X> task) throws X {
    return run(requireNonNull(task, "task"), null);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T call(
      Task<T, X> task, Function<? super Exception, ? extends T> fallback) throws X {
    return run(requireNonNull(task, "task"), requireNonNull(fallback, "fallback"));
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> task) {
    return new AsyncGuardedCall<T>(task, null).open();
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> task,
      Function<? super Exception, ? extends CompletionStage<T>> fallback) {
    return new AsyncGuardedCall<T>(task, requireNonNull(fallback, "fallback")).open();
  }

  private <T extends @Nullable Object, X extends Exception> T run(
      Task<T, X> task, @Nullable Function<? super Exception, ? extends T> fallback) throws X {
    EmbeddedCall call = engine.openCall(route, client);
    call.decide();
    if (call.action() != Ticket.NextAction.FORWARD) {
      RefusedException refusal = refuse(call);
      if (fallback != null && fallsBack(refusal)) {
        return fallback.apply(refusal);
      }
      throw refusal;
    }
    T result;
    try {
      result = task.run();
    } catch (Throwable thrown) {
      if (recordFailure(call, thrown) && fallback != null && fallsBack(thrown)) {
        return fallback.apply((Exception) thrown);
      }
      throw thrown;
    }
    call.completed(EmbeddedCall.SUCCEEDED);
    return result;
  }

  private boolean fallsBack(Throwable cause) {
    boolean responses = cause instanceof Exception && fallbackOn.isInstance(cause);
    if (responses) {
      engine.observer().fellBack(route, "code");
    }
    return responses;
  }

  private static RefusedException refuse(EmbeddedCall call) {
    long seconds = call.ticket().decision().retryAfterSeconds();
    Decision.Reason reason =
        switch (call.ticket().decision().reason()) {
          case OVER_LIMIT -> seconds < 0 ? Decision.Reason.TOO_LARGE : Decision.Reason.RATE_LIMITED;
          case MISSING_KEY -> Decision.Reason.MISSING_KEY;
          case STORE_UNAVAILABLE -> Decision.Reason.STORE_AWAY;
          case BREAKER_OPEN -> Decision.Reason.BREAKER_OPEN;
          case ROUTE_OFF, MAINTENANCE -> Decision.Reason.SWITCHED_OFF;
          default -> Decision.Reason.OVERLOADED;
        };
    String label = call.refusalLabel();
    call.end(AttemptResult.AttemptEnd.NONE, label.equals("refused") ? 429 : 503, label);
    return new RefusedException(
        reason, Duration.ofNanos(TimeUnit.SECONDS.toNanos(Math.max(1, seconds))));
  }

  /** Ends a call whose task threw, and says whether a fallback may run. */
  private boolean recordFailure(EmbeddedCall call, Throwable thrown) {
    Throwable cause = ExceptionClassifier.cause(thrown);
    try {
      if (cause instanceof RefusedException || ExceptionClassifier.isGivingUp(cause)) {
        call.clientDisconnected();
        return cause instanceof RefusedException;
      }
      if (!isFailure.test(cause)) {
        call.completed(EmbeddedCall.SUCCEEDED);
        return false;
      }
      if (ExceptionClassifier.isTimeout(cause)) {
        call.timedOut();
      }
      return true;
    } finally {
      call.failed(EmbeddedCall.FAILED);
    }
  }

  /** One asynchronous call. */
  private final class AsyncGuardedCall<T extends @Nullable Object> {
    private final Supplier<? extends CompletionStage<T>> task;
    private final @Nullable Function<? super Exception, ? extends CompletionStage<T>> fallback;
    private final EmbeddedCall call = engine.openCall(route, client);
    private final CompletableFuture<T> result = new CompletableFuture<>();

    AsyncGuardedCall(
        Supplier<? extends CompletionStage<T>> task,
        @Nullable Function<? super Exception, ? extends CompletionStage<T>> fallback) {
      this.task = requireNonNull(task, "task");
      this.fallback = fallback;
    }

    CompletableFuture<T> open() {
      CompletableFuture<EmbeddedCall> paused = call.start();
      if (paused == null) {
        begin();
        return result;
      }
      paused.whenCompleteAsync(
          (decided, fault) -> {
            if (fault == null) {
              begin();
            } else {
              result.completeExceptionally(fault);
            }
          },
          ForkJoinPool.commonPool());
      result.whenComplete((value, thrown) -> call.cancelIfPending());
      return result;
    }

    private void begin() {
      if (result.isDone()) {
        call.clientDisconnected();
      } else if (call.action() == Ticket.NextAction.FORWARD) {
        AsyncCallRunner.start(task, result, this::ended);
      } else {
        fail(refuse(call), true);
      }
    }

    private void ended(T value, @Nullable Throwable thrown) {
      if (thrown == null) {
        call.completed(EmbeddedCall.SUCCEEDED);
        result.complete(value);
        return;
      }
      boolean mayFallBack = false;
      try {
        Throwable own = AsyncCallRunner.clientFailure(result);
        mayFallBack = recordFailure(call, own == null ? thrown : own) && own == null;
      } finally {
        fail(ExceptionClassifier.cause(thrown), mayFallBack);
      }
    }

    private void fail(Throwable cause, boolean mayFallBack) {
      var response = fallback;
      if (response == null || !mayFallBack || !fallsBack(cause)) {
        result.completeExceptionally(cause);
        return;
      }
      AsyncCallRunner.start(
          () -> response.apply((Exception) cause),
          result,
          (value, thrown) -> {
            if (thrown == null) {
              result.complete(value);
            } else {
              result.completeExceptionally(thrown);
            }
          });
    }
  }
}
