package dev.weir.client;

import dev.weir.time.Clock;
import dev.weir.time.FakeClock;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.function.Predicate;

/** What a client's calls have in common. {@link PoliteClient.Builder} gives the meanings. */
record PoliteClientSettings(
    HttpClient http,
    int maxRetries,
    long firstBackOffNanos,
    long maxBackOffNanos,
    long maxWaitNanos,
    double budget,
    Predicate<? super HttpRequest> idempotent,
    Function<? super HttpRequest, ?> paceBy,
    Clock clock,
    Random random) {

  /** Any time up to a bound, which doubles with each retry that has been made. */
  long backOffNanos(int retries) {
    double bound = (double) firstBackOffNanos * Math.pow(2, retries);
    return jitter((long) Math.min(bound, (double) maxBackOffNanos));
  }

  long jitter(long mostNanos) {
    return (long) (random.nextDouble() * (double) mostNanos);
  }

  /** Runs a step at that time, off the timer's thread, unless something has ended by then. */
  void at(long nanos, CompletableFuture<?> unless, Runnable step) {
    CompletableFuture<Void> due = clock.when(nanos);
    unless.whenComplete((value, failure) -> due.cancel(false));
    due.thenRunAsync(step, executor());
  }

  Executor executor() {
    return clock instanceof FakeClock ? Runnable::run : ForkJoinPool.commonPool();
  }
}
