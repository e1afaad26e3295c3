package dev.weir.gateway.pipeline;

import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.logging.LogRateLimiter;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.plugin.Response;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one plugin's filter from costing more than its own requests. It bounds the filter's threads
 * and subrequests, and notices when it blocks an event loop: its request phases then run on its own
 * threads until it has been quick for a minute. Thread-safe.
 */
public final class PluginGuard {
  private static final Logger LOG = LoggerFactory.getLogger(PluginGuard.class);
  private static final int THREADS = 16;
  private static final int MAX_WAITING_TASKS = 1000;
  private static final int MAX_SUBREQUESTS = 4096;

  // A collection or a first use can make any one call slow, but not several in a row.
  private static final long BLOCKED_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final int SLOW_CALLS = 3;
  private static final long OFF_LOOP_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final String name;
  private final Clock clock;
  private final ThreadPoolExecutor threads;
  private final Semaphore subrequests = new Semaphore(MAX_SUBREQUESTS);
  private final LogRateLimiter warnings = new LogRateLimiter(3, Duration.ofMinutes(1));
  private final AtomicInteger slowCalls = new AtomicInteger();
  private volatile long lastSlowAt;
  private volatile long offLoopUntil;

  PluginGuard(String name, Clock clock) {
    this.name = name;
    this.clock = clock;
    this.offLoopUntil = clock.nanos();
    this.threads =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(MAX_WAITING_TASKS),
            new DefaultThreadFactory("weir-filter-" + name, true));
    threads.allowCoreThreadTimeOut(true);
  }

  <T> T callOnLoop(WorkerEventLoop loop, Callable<T> code) throws Exception {
    return timed(() -> loop.blockedCalls().watch(name, code));
  }

  /**
   * Whether the filter has blocked lately, so that it should be called with {@link #callOffLoop}.
   */
  public boolean blocks(long now) {
    return now - offLoopUntil < 0;
  }

  public <T> CompletableFuture<T> callOffLoop(Callable<T> code) {
    return runBlocking(() -> timed(code));
  }

  private <T> T timed(Callable<T> code) throws Exception {
    long start = clock.nanos();
    try {
      return code.call();
    } finally {
      long now = clock.nanos();
      if (now - start >= SLOW_NANOS) {
        onSlowCall(now - start, now);
      }
    }
  }

  private void onSlowCall(long nanos, long now) {
    // Slow calls count together only while they take up a hundredth of the time.
    int run = now - lastSlowAt < 100 * nanos ? slowCalls.incrementAndGet() : restartCount();
    lastSlowAt = now;
    boolean known = blocks(now);
    if (known || nanos >= BLOCKED_NANOS || run >= SLOW_CALLS) {
      offLoopUntil = now + OFF_LOOP_NANOS;
      if (!known) {
        warn(
            "blocked an event loop for %d ms, so it runs on threads of its own where it can; use runBlocking"
                .formatted(nanos / 1_000_000));
      }
    }
  }

  private int restartCount() {
    slowCalls.set(1);
    return 1;
  }

  <T> CompletableFuture<T> runBlocking(Callable<T> work) {
    try {
      return runOn(threads, work);
    } catch (RejectedExecutionException full) {
      warn("has " + MAX_WAITING_TASKS + " tasks waiting for its threads, so its requests get 503");
      return CompletableFuture.failedFuture(full);
    }
  }

  static <T> CompletableFuture<T> runOn(Executor threads, Callable<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    threads.execute(
        () -> {
          try {
            result.complete(work.call());
          } catch (Throwable cause) {
            result.completeExceptionally(cause);
          }
        });
    return result;
  }

  /** Starts a subrequest, unless the filter has too many in flight. */
  public CompletableFuture<Response> send(Supplier<CompletableFuture<Response>> subrequest) {
    if (!subrequests.tryAcquire()) {
      warn("has " + MAX_SUBREQUESTS + " subrequests in flight, so further ones get 503");
      return CompletableFuture.completedFuture(ProblemResponse.BUSY.forFilter());
    }
    CompletableFuture<Response> sent = subrequest.get();
    sent.whenComplete((response, failure) -> subrequests.release());
    return sent.copy();
  }

  /** Logs what the filter did, at a bounded rate. */
  public void warn(String what) {
    if (warnings.take(clock.nanos())) {
      LOG.warn("The filter '{}' {}", name, what);
    }
  }

  void close() {
    threads.shutdown();
  }
}
