package dev.weir.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.RefusedException;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuardTest {
  private final FakeClock clock = new FakeClock();
  private final List<Weir> opened = new ArrayList<>();
  @TempDir Path folder;

  @AfterEach
  void close() {
    opened.forEach(Weir::close);
  }

  private Weir weir(String policy) {
    opened.add(Weir.builder().clock(clock).parse(policy));
    return opened.get(opened.size() - 1);
  }

  private Guard guard(String keys) {
    return weir("routes: { it: { in_code: true, " + keys + " } }").guard("it");
  }

  @Test
  void abuseIsNamedAsNotAppliedAndKeepsNoRouteFromGuardingCalls() throws Exception {
    List<String> warnings = new ArrayList<>();
    Logger log = Logger.getLogger("");
    Handler listener =
        new StreamHandler() {
          @Override
          public void publish(LogRecord line) {
            warnings.add(line.getMessage());
          }
        };
    log.addHandler(listener);
    try {
      Weir weir = weir("abuse: { rate: 0/min, mode: enforce }\nroutes: { it: { path: /it } }");
      assertThat(weir.guard("it").call(() -> "served")).isEqualTo("served");
    } finally {
      log.removeHandler(listener);
    }
    assertThat(warnings).anyMatch(line -> line.contains("'abuse' is not applied"));
  }

  private static String verdict(Guard guard) {
    return guard.call(() -> "ran", cause -> ((RefusedException) cause).reason().name());
  }

  private static String fail() throws IOException {
    throw new IOException("down");
  }

  private static String verdict(CompletableFuture<String> call) throws Exception {
    return call.handle(
            (value, thrown) -> thrown == null ? value : ((RefusedException) thrown).reason().name())
        .get(30, TimeUnit.SECONDS);
  }

  @Test
  void eachClientIsCountedAtItsOwnRateAndTheTopLevelIsLeftToRequests() {
    Guard guard =
        weir("""
            clients: { known: { acme: { plan: vip } } }
            limits: { per-ip: { per: ip, rate: 1/h } }
            routes:
              other: { in_code: true }
              it: { in_code: true, limits: { each: { per: client, rate: 1/min, plans: { vip: 2/min } } } }
            """)
            .guard("it");
    assertThat(
            Stream.of("ann", "ann", "acme", "acme", "acme", null, " ")
                .map(name -> verdict(guard.forClient(name))))
        .containsExactly(
            "ran", "RATE_LIMITED", "ran", "ran", "RATE_LIMITED", "ran", "RATE_LIMITED");
    assertThatThrownBy(() -> guard.forClient("ann").call(() -> 1))
        .isInstanceOfSatisfying(
            RefusedException.class, e -> assertThat(e.retryAfter()).hasSeconds(60));
  }

  @Test
  void eachKindOfRefusalHasItsReason() {
    assertThat(verdict(guard("enabled: false"))).isEqualTo("SWITCHED_OFF");
    assertThat(verdict(guard("maintenance: { status: 503 }"))).isEqualTo("SWITCHED_OFF");
    assertThat(verdict(guard("limits: { a: { per: client, rate: 1/s, missing: refuse } }")))
        .isEqualTo("MISSING_KEY");
  }

  @Test
  void failuresGoToTheFallbackAndOpenTheBreaker() throws IOException {
    Guard guard = guard("breaker: { open_when: [{ consecutive_failures: 2 }], open_for: 10s }");
    assertThatThrownBy(() -> guard.call(GuardTest::fail)).isInstanceOf(IOException.class);
    assertThat(guard.call(GuardTest::fail, Exception::getMessage)).isEqualTo("down");
    assertThat(verdict(guard)).isEqualTo("BREAKER_OPEN");
    clock.advance(Duration.ofSeconds(10));
    assertThat(verdict(guard)).isEqualTo("ran");
  }

  @Test
  void anExceptionThatIsNoFailurePassesTheFallbackAndTheBreaker() {
    Guard guard = guard("breaker: { open_when: [{ consecutive_failures: 1 }] }");
    assertThatThrownBy(
            () -> guard.failureOn(thrown -> false).call(GuardTest::fail, cause -> "fell back"))
        .isInstanceOf(IOException.class);
    assertThat(verdict(guard)).isEqualTo("ran");
  }

  @Test
  void chargeOnSeesAFailureAs500() throws IOException {
    Guard guard = guard("limits: { a: { rate: 1/h, charge_on: [5xx] } }");
    assertThat(List.of(verdict(guard), verdict(guard))).containsOnly("ran");
    guard.call(GuardTest::fail, cause -> "");
    assertThat(verdict(guard)).isEqualTo("RATE_LIMITED");
  }

  @Test
  void aWaitEndsWithTheClockAndACancelledOneGivesItsPlaceBack() throws Exception {
    Guard guard = guard("limits: { a: { rate: 1/s, burst: 1, wait: 1s } }");
    verdict(guard);
    guard.callAsync(() -> completedFuture("never")).cancel(true);
    CompletableFuture<String> held = guard.callAsync(() -> completedFuture("ran"));
    assertThat(verdict(guard)).isEqualTo("RATE_LIMITED");
    assertThat(held).isNotDone();
    clock.advance(Duration.ofSeconds(1));
    assertThat(verdict(held)).isEqualTo("ran");
  }

  @Test
  void anInterruptEndsABlockingWaitAndStaysSet() {
    Guard guard = guard("limits: { a: { rate: 1/s, burst: 1, wait: 1s } }");
    verdict(guard);
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> verdict(guard)).isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    clock.skipWaits();
    assertThat(verdict(guard)).isEqualTo("ran");
  }

  @Test
  void aStageIsInFlightUntilItEndsAndItsClientsTimeoutIsAFailure() throws Exception {
    Guard guard =
        guard(
            "limits: { a: { in_flight: 1 } }, breaker: { open_when: [{ consecutive_failures: 1 }] }");
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> call = guard.callAsync(() -> work);
    assertThat(verdict(guard)).isEqualTo("RATE_LIMITED");
    call.completeExceptionally(new TimeoutException());
    assertThat(work).isCancelled();
    assertThat(verdict(guard.callAsync(() -> work, cause -> completedFuture(cause.getMessage()))))
        .startsWith("BREAKER_OPEN");
  }

  @Test
  void aFreedSlotGoesToTheHigherPriority() throws Exception {
    Weir weir =
        weir(
            """
            upstreams: { db: { servers: [], concurrency: 1 } }
            routes:
              reports: { in_code: true, to: db }
              orders: { in_code: true, to: db, priority: 1 }
            """);
    CompletableFuture<String> first = new CompletableFuture<>();
    weir.guard("reports").callAsync(() -> first);
    CompletableFuture<String> low = weir.guard("reports").callAsync(() -> completedFuture("ran"));
    CountDownLatch started = new CountDownLatch(1);
    weir.guard("orders")
        .callAsync(
            () -> {
              started.countDown();
              return new CompletableFuture<String>();
            });
    first.complete("");
    assertThat(started.await(30, TimeUnit.SECONDS)).isTrue();
    Await.until(
        "the report is shed",
        () -> {
          clock.advance(Duration.ofSeconds(1));
          return low.isDone();
        });
    assertThat(verdict(low)).isEqualTo("OVERLOADED");
  }

  @Test
  void manyThreadsNeverExceedTheConcurrencyAndLoseNoSlot() throws Exception {
    Guard guard =
        weir("{ upstreams: { db: { servers: [], concurrency: 2 } }, routes: { it: { in_code: true, to: db } } }")
            .guard("it");
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    ExecutorService threads = Executors.newFixedThreadPool(4);
    List<Future<Integer>> calls = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      calls.add(
          threads.submit(
              () ->
                  guard.call(
                      () -> {
                        most.accumulateAndGet(inside.incrementAndGet(), Math::max);
                        Thread.yield();
                        return inside.decrementAndGet();
                      },
                      cause -> -1)));
    }
    for (Future<Integer> call : calls) {
      call.get(60, TimeUnit.SECONDS);
    }
    threads.shutdown();
    assertThat(most.get()).isBetween(1, 2);
    assertThat(guard.call(() -> verdict(guard))).isEqualTo("ran");
  }

  @Test
  void aChangedFileKeepsWhatWasUsedAndABadOneIsNotApplied() throws IOException {
    String policy = "routes: { it: { in_code: true, limits: { a: { rate: %d/h } } } }";
    Path file = Files.writeString(folder.resolve("weir.yaml"), policy.formatted(1));
    try (Weir weir = Weir.builder().clock(clock).load(file)) {
      Guard guard = weir.guard("it");
      verdict(guard);
      Files.writeString(file, policy.formatted(2));
      Await.until("the change applies", () -> verdict(guard).equals("ran"));
      Files.writeString(file, "routes: { renamed: { in_code: true } }");
      assertThatThrownBy(weir::reload)
          .isInstanceOf(BadPolicyException.class)
          .hasMessageContaining("guards calls by route 'it'");
      assertThat(verdict(guard)).isEqualTo("RATE_LIMITED");
    }
  }

  @Test
  void aLimitThatIsLostInPlaceWaitsWhileOneThatIsRenamedAwayGoesAndKeepsItsCounts()
      throws IOException {
    String bare = "routes:\n  it:\n    in_code: true\n";
    String limited = bare + "    limits: { a: { rate: 1/h } }\n";
    Path file = Files.writeString(folder.resolve("weir.yaml"), limited);
    List<String> log = new CopyOnWriteArrayList<>();
    java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.weir");
    logger.setFilter(entry -> log.add(entry.getMessage()));
    try (Weir weir = Weir.builder().clock(clock).load(file)) {
      Guard guard = weir.guard("it");
      verdict(guard);
      Files.writeString(file, bare);
      Await.until("it is seen", () -> log.toString().contains("has lost limit it/a"));
      assertThat(verdict(guard)).isEqualTo("RATE_LIMITED");

      Path next = Files.writeString(folder.resolve("next"), bare + "    priority: 1\n");
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
      Await.until("the rename applies", () -> verdict(guard).equals("ran"));
      Files.writeString(file, limited);
      weir.reload();
      assertThat(verdict(guard)).isEqualTo("RATE_LIMITED");
    } finally {
      logger.setFilter(null);
    }
  }

  @Test
  void mistakesAreNamed() {
    Weir weir =
        weir("{ limits: { per-ip: { per: ip, rate: 1/s } }, routes: { prices: { path: /p } } }");
    assertThatThrownBy(() -> weir.guard("price"))
        .hasMessageContainingAll("no route 'price'", "'prices'");
    assertThatThrownBy(() -> weir.guard("prices"))
        .hasMessageContainingAll("limit per-ip needs 'ip'", "in_code: true");
    assertThatThrownBy(() -> guard("limits: { a: { rate: 1/s, charge_on: [401] } }"))
        .hasMessageContaining("charge_on");
    assertThatThrownBy(() -> guard("path: /a"))
        .isInstanceOf(BadPolicyException.class)
        .hasMessageContainingAll("policy:1:", "takes no conditions");
    assertThatThrownBy(() -> Weir.load(folder.resolve("none.yaml")))
        .hasMessageContaining("there is no such file");
  }

  @Test
  void twoProcessesShareALimitThroughTheStore() throws Exception {
    try (Redis redis = Redis.start()) {
      String policy =
          """
          store: { redis: "%s", timeout: 10s, on_failure: refuse }
          routes: { it: { in_code: true, limits: { a: { per: client, rate: 2/h } } } }
          """
              .formatted(redis.url());
      Guard one = weir(policy).guard("it").forClient("ann");
      Guard other = weir(policy).guard("it").forClient("ann");
      Await.until(
          "both are connected",
          () ->
              Stream.of(one, other)
                  .noneMatch(g -> verdict(g.forClient("probe")).equals("STORE_AWAY")));
      assertThat(
              List.of(
                  verdict(one),
                  verdict(other.callAsync(() -> completedFuture("ran"))),
                  verdict(one)))
          .containsExactly("ran", "ran", "RATE_LIMITED");
    }
  }
}
