package dev.weir.breaker;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Ties an asynchronous task to the future that its client holds. */
public final class AsyncCallRunner {
  private AsyncCallRunner() {}

  /**
   * Starts the task, and cancels it if {@code result} completes first.
   *
   * @param onEnd gets the task's value or failure, which includes what it threw in place of
   *     returning a stage
   */
  public static <T extends @Nullable Object> void start(
      Supplier<? extends CompletionStage<T>> task,
      CompletableFuture<T> result,
      BiConsumer<T, @Nullable Throwable> onEnd) {
    CompletableFuture<T> stage = stageOf(task);
    stage.whenComplete(onEnd);
    if (!stage.isDone()) {
      result.whenComplete((value, thrown) -> stage.cancel(true));
    }
  }

  /**
   * What the client has failed its future with, or null. A client's timeout only cancels the task,
   * so it is this that says how the service did.
   */
  public static @Nullable Throwable clientFailure(CompletableFuture<?> result) {
    return result.handle((value, failure) -> failure).getNow(null);
  }

  private static <T extends @Nullable Object> CompletableFuture<T> stageOf(
      Supplier<? extends CompletionStage<T>> task) {
    try {
      return task.get().toCompletableFuture();
    } catch (Throwable thrown) {
      return CompletableFuture.failedFuture(thrown);
    }
  }
}
