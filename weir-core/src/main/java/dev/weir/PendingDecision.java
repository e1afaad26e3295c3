package dev.weir;

import dev.weir.time.Clock;
import dev.weir.time.FakeClock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A pending decision. Blocking and asynchronous callers share its steps, which run on whichever
 * thread brings an event: a timer's, a store's or another caller's. So no caller's code hangs on
 * {@link #outcome} itself. Whoever completes it must also give back what it holds if it is
 * cancelled.
 */
abstract class PendingDecision<T extends Decision> {
  final Clock clock;
  final CompletableFuture<T> outcome = new CompletableFuture<>();
  private final AtomicReference<@Nullable CompletableFuture<Void>> alarm = new AtomicReference<>();

  PendingDecision(Clock clock) {
    this.clock = clock;
  }

  /** The first step. */
  abstract void ask();

  final T block() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    start();
    try {
      return outcome.get();
    } catch (InterruptedException e) {
      if (!outcome.cancel(false)) {
        outcome.thenAccept(Decision::abandon);
      }
      throw e;
    } catch (ExecutionException e) {
      throw new IllegalStateException("The wait failed", e.getCause());
    }
  }

  final CompletableFuture<T> future() {
    start();
    if (outcome.isDone()) {
      return outcome;
    }
    CompletableFuture<T> future = new CompletableFuture<>();
    Executor executor = clock instanceof FakeClock ? Runnable::run : ForkJoinPool.commonPool();
    outcome.whenCompleteAsync(
        (decision, failure) -> {
          if (failure != null) {
            future.completeExceptionally(failure);
          } else if (!future.complete(decision)) {
            decision.abandon();
          }
        },
        executor);
    future.whenComplete((decision, failure) -> outcome.cancel(false));
    return future;
  }

  /** Runs a step at that time, unless the wait is over. It replaces any step that was due. */
  final void at(long nanos, Runnable step) {
    CompletableFuture<Void> next = clock.when(nanos);
    cancel(alarm.getAndSet(next));
    if (outcome.isDone()) {
      cancel(next);
    }
    next.thenRun(
        () -> {
          try {
            step.run();
          } catch (RuntimeException e) {
            outcome.completeExceptionally(e);
          }
        });
  }

  private void start() {
    ask();
    outcome.whenComplete((decision, failure) -> cancel(alarm.get()));
  }

  private static void cancel(@Nullable CompletableFuture<Void> alarm) {
    if (alarm != null) {
      alarm.cancel(false);
    }
  }
}
