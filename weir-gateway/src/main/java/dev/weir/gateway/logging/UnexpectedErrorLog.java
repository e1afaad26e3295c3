package dev.weir.gateway.logging;

import dev.weir.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where the exceptions that nothing expects end up. A client may be able to cause one at will, so
 * they are logged at a bounded rate.
 */
public final class UnexpectedErrorLog {
  private static final Logger LOG = LoggerFactory.getLogger(UnexpectedErrorLog.class);

  private final Clock clock;
  private final LogRateLimiter limiter = new LogRateLimiter(10, Duration.ofMinutes(1));

  public UnexpectedErrorLog(Clock clock) {
    this.clock = clock;
  }

  /** Runs a step, and gives whatever it throws to the handler. */
  public static void run(Runnable step, Consumer<Throwable> handler) {
    try {
      step.run();
    } catch (Throwable cause) {
      handler.accept(cause);
    }
  }

  /** Logs that this has failed, and why. */
  public void report(String subject, Throwable cause) {
    escalateOutOfMemory(cause);
    if (limiter.take(clock.nanos())) {
      LOG.error("{} failed with an unexpected error", subject, cause);
    }
  }

  /**
   * Netty catches every error, so one that no process should outlive is handed to the thread's
   * handler for uncaught exceptions, where {@code weir run} ends the process.
   */
  public static void escalateOutOfMemory(Throwable cause) {
    if (cause instanceof OutOfMemoryError || cause.getCause() instanceof OutOfMemoryError) {
      Thread thread = Thread.currentThread();
      Throwable error = cause instanceof OutOfMemoryError ? cause : cause.getCause();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, error);
    }
  }
}
