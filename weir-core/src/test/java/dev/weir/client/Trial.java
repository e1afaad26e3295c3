package dev.weir.client;

import dev.weir.client.FakeHttp.Head;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.time.FakeClock;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Clients work through a list of calls against one real limit, on a fake clock. */
final class Trial {
  static final int CALLS = 3000;

  private static final int THREADS = 8;
  private static final long MILLI = 1_000_000;

  record Limit(Algorithm algorithm, long count, int seconds, long burst) {
    @Override
    public String toString() {
      return "%s, %d/%s%s"
          .formatted(
              algorithm.label(),
              count,
              seconds == 1 ? "s" : "min",
              burst == count ? "" : ", burst " + burst);
    }
  }

  /** A wasted retry is one that was refused. Refusals count first attempts too. */
  record Score(long wasted, long refusals, long completed, double seconds) {
    Score plus(Score other) {
      return new Score(
          wasted + other.wasted,
          refusals + other.refusals,
          completed + other.completed,
          seconds + other.seconds);
    }
  }

  private final FakeClock clock = new FakeClock();
  private final Set<HttpRequest> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Random random;
  private final Rate rate;
  private final LimitCounters counters;
  private int started;
  private int ended;
  private long wasted;
  private long refusals;
  private long completed;

  Trial(Limit limit, long seed) {
    random = new Random(seed);
    Period period = Period.of(Duration.ofSeconds(limit.seconds));
    rate = new Rate(limit.count, period, limit.burst);
    counters = new LimitCounters(limit.algorithm, period, ZoneOffset.UTC, 1, clock);
    clock.advance(Duration.ofMillis(random.nextInt(60_000)));
  }

  Score run(int clients, boolean polite) {
    long start = clock.nanos();
    HttpClient http = new FakeHttp(this::serve);
    for (int i = 0; i < clients; i++) {
      HttpClient own = PoliteClient.builder(http).clock(clock).seed(random.nextLong()).build();
      Function<HttpRequest, CompletableFuture<Integer>> client =
          polite ? request -> status(own, request) : request -> plain(http, request, 0);
      for (int thread = 0; thread < THREADS; thread++) {
        after(random.nextInt(1000) * MILLI).thenRun(() -> work(client));
      }
    }
    while (ended < CALLS) {
      if (clock.waiting() == 0) {
        throw new AssertionError("a call is stuck");
      }
      clock.advance(Duration.ofMillis(100));
    }
    return new Score(wasted, refusals, completed, (clock.nanos() - start) / 1e9);
  }

  private void work(Function<HttpRequest, CompletableFuture<Integer>> client) {
    if (started++ < CALLS) {
      client
          .apply(HttpRequest.newBuilder(URI.create("http://api.test/")).build())
          .whenComplete(
              (status, failure) -> {
                ended++;
                completed += failure == null && status == 200 ? 1 : 0;
                work(client);
              });
    }
  }

  /** Exponential back-off with full jitter, with the polite client's default numbers. */
  private CompletableFuture<Integer> plain(HttpClient http, HttpRequest request, int retries) {
    return status(http, request)
        .thenCompose(
            status ->
                status == 200 || retries == 5
                    ? CompletableFuture.completedFuture(status)
                    : after(random.nextLong(500 * MILLI << retries))
                        .thenCompose(due -> plain(http, request, retries + 1)));
  }

  private static CompletableFuture<Integer> status(HttpClient http, HttpRequest request) {
    return http.sendAsync(request, BodyHandlers.discarding()).thenApply(r -> r.statusCode());
  }

  private CompletableFuture<Head> serve(HttpRequest request) {
    return oneWay()
        .thenApply(arrived -> decide(request))
        .thenCompose(head -> oneWay().thenApply(back -> head));
  }

  /** The gateway's default headers. */
  private Head decide(HttpRequest request) {
    boolean isRetry = !seen.add(request);
    Charge charge = new Charge(counters, LimitCounters.NO_KEY, rate, 1, 0, false);
    CounterStore.memory().charge(new Charge[] {charge}, 1, clock.nanos(), null);
    long now = clock.epochMillisAt(clock.nanos());
    String date =
        "Date: "
            + DateTimeFormatter.RFC_1123_DATE_TIME.format(
                Instant.ofEpochMilli(now).atOffset(ZoneOffset.UTC));
    String limit = "X-RateLimit-Limit: " + rate.burst();
    String left = "X-RateLimit-Remaining: " + charge.remaining();
    String reset = "X-RateLimit-Reset: " + (now + charge.resetNanos() / MILLI + 999) / 1000;
    if (!charge.violated()) {
      return FakeHttp.head(200, date, limit, left, reset);
    }
    refusals++;
    wasted += isRetry ? 1 : 0;
    String wait =
        "Retry-After: "
            + (charge.retryNanos() + PerHostRequestPacer.SECOND - 1) / PerHostRequestPacer.SECOND;
    return FakeHttp.head(429, date, limit, left, reset, wait);
  }

  private CompletableFuture<Void> oneWay() {
    return after(random.nextLong(10 * MILLI, 30 * MILLI));
  }

  private CompletableFuture<Void> after(long nanos) {
    return clock.when(clock.nanos() + nanos);
  }
}
