package dev.weir.breaker;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** What an exception says of the call that ended with it. */
public final class ExceptionClassifier {
  private ExceptionClassifier() {}

  /** The exception without a future's wrapping. */
  public static Throwable cause(Throwable thrown) {
    boolean wrapped = thrown instanceof CompletionException || thrown instanceof ExecutionException;
    return wrapped && thrown.getCause() != null ? thrown.getCause() : thrown;
  }

  /** Whether the client left, which says nothing of the service. */
  public static boolean isGivingUp(Throwable cause) {
    return cause instanceof InterruptedException || cause instanceof CancellationException;
  }

  /** The timeouts of sockets, HTTP, JDBC and futures share no type. */
  public static boolean isTimeout(Throwable cause) {
    return cause.getClass().getSimpleName().contains("Timeout");
  }
}
