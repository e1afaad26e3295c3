package dev.weir.guard;

import dev.weir.RefusedException;
import dev.weir.Task;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs calls under one route's limits, breaker and concurrency. It is immutable, and always follows
 * the newest good policy.
 *
 * <p>A call may first wait: for a limit with {@code wait}, for Redis, or briefly for a slot. One
 * that is refused is not run, and costs nothing. Whatever a task throws is a failure, unless {@link
 * #failureOn} says otherwise; an interrupt, a cancellation and a {@link RefusedException} count
 * neither way. To {@code charge_on}, a failure is status 500 and a success is 200.
 *
 * <p>A fallback supplies the result in place of a refusal or a failure, and is given the {@link
 * RefusedException} or what the task threw. An {@link Error} never goes to it.
 */
public interface Guard {
  /**
   * This guard, for calls on behalf of a client. The name is what {@code per: client} counts by,
   * and finds the plan, weight and priority under {@code clients.known}. Calls with no name or a
   * blank one share a counter, unless the limit's {@code missing} says otherwise.
   */
  Guard forClient(@Nullable String name);

  /** This guard, where any other exception is a success, and is thrown past the fallback. */
  Guard failureOn(Predicate<? super Throwable> isFailure);

  /**
   * Runs the task in this thread.
   *
   * @throws RefusedException if the task was not run
   * @throws CancellationException if the thread was interrupted while it waited; it still is
   */
  <T extends @Nullable Object, X extends Exception> T call(Task<T, X> task) throws X;

  /** The same, with a fallback. */
  <T extends @Nullable Object, X extends Exception> T call(
      Task<T, X> task, Function<? super Exception, ? extends T> fallback) throws X;

  /**
   * Starts the task, and records its outcome when its stage ends. It never blocks: the task starts
   * in this thread or, after a wait, in the common fork-join pool. A refusal fails the future with
   * a {@link RefusedException}. Cancelling the future or timing it out ends the wait or cancels the
   * task's own future, and the timeout of a running task counts as a failure.
   */
  <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> task);

  /** The same, with a fallback. */
  <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> task,
      Function<? super Exception, ? extends CompletionStage<T>> fallback);
}
