package dev.weir.breaker;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an exception says of the call that ended with it. */
public final class ExceptionClassifier {
  private ExceptionClassifier() {}

  /** The exception without a future's wrapping. */
  public static Throwable cause(Throwable thrown) {
    boolean wrapped = thrown instanceof CompletionException || thrown instanceof ExecutionException;
    return wrapped && thrown.getCause() != null ? thrown.getCause() : thrown;
  }

  /** Whether the caller left, which says nothing of the service. */
  public static boolean isGivingUp(Throwable cause) {
    return cause instanceof InterruptedException || cause instanceof CancellationException;
  }

  /** The timeouts of sockets, HTTP, JDBC and futures share no type. */
  public static boolean isTimeout(Throwable cause) {
    return cause.getClass().getSimpleName().contains("Timeout");
  }

  /** The task's future, which has failed if the task threw instead of giving one. */
  public static <T extends @Nullable Object> CompletableFuture<T> start(
      Supplier<? extends CompletionStage<T>> task) {
    try {
      return task.get().toCompletableFuture();
    } catch (Throwable thrown) {
      return CompletableFuture.failedFuture(thrown);
    }
  }
}
