package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Decision.Reason;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a limiter does on the real clock, wherever it counts. */
public abstract class RateLimiterContract {
  protected static final Duration DAY = Duration.ofDays(1);
  private static final Duration LONG = Duration.ofDays(30);

  /** The algorithms that start with their whole count. */
  public enum Kind {
    SLIDING,
    TOKEN,
    FIXED;

    RateLimiter.Builder daily(long count) {
      int hour = ZonedDateTime.now(ZoneOffset.UTC).getHour();
      return switch (this) {
        case SLIDING -> RateLimiter.slidingWindow(count, DAY);
        case TOKEN -> RateLimiter.tokenBucket(count, DAY);
        // It is about noon there, so no window ends during a test.
        case FIXED -> RateLimiter.fixedWindow(count, DAY).zone(ZoneOffset.ofHours(12 - hour));
      };
    }
  }

  protected abstract RateLimiter build(RateLimiter.Builder builder);

  protected static long granted(RateLimiter limiter, int tries) {
    return IntStream.range(0, tries).filter(i -> limiter.tryAcquire().granted()).count();
  }

  @ParameterizedTest
  @EnumSource
  void grantsTheCountAndThenTellsTheWait(Kind kind) {
    RateLimiter limiter = build(kind.daily(3));
    assertThat(granted(limiter, 5)).isEqualTo(3);
    Decision refusal = limiter.tryAcquire();
    assertThat(refusal.reason()).isEqualTo(Reason.RATE_LIMITED);
    assertThat(refusal.retryAfter()).isBetween(Duration.ofHours(7), DAY);
  }

  @ParameterizedTest
  @EnumSource
  void aCallGetsAllItsPermitsOrNone(Kind kind) {
    RateLimiter limiter = build(kind.daily(5));
    assertThat(limiter.tryAcquire(6).reason()).isEqualTo(Reason.TOO_LARGE);
    assertThat(limiter.reserve(6, LONG).reason()).isEqualTo(Reason.TOO_LARGE);
    assertThat(limiter.reserve(3).remaining()).isEqualTo(2);
    assertThat(limiter.tryAcquire(3).refused()).isTrue();
    assertThat(limiter.tryAcquire(2).granted()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void eachKeyHasAnAllowanceOfItsOwn(Kind kind) {
    RateLimiter limiter = build(kind.daily(2));
    for (int round = 0; round < 2; round++) {
      for (RateLimiter view :
          List.of(
              limiter,
              limiter.forKey(""),
              limiter.forKey(0),
              limiter.forKey(7),
              limiter.forKey("7"),
              limiter.forKey("ab").forKey("c"),
              limiter.forKey("a").forKey("bc"),
              limiter.forKey(new StringBuilder("abc")))) {
        assertThat(granted(view, 3)).isEqualTo(round == 0 ? 2 : 0);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void cancellingTwiceGivesBackOnce(Kind kind) {
    RateLimiter limiter = build(kind.daily(4));
    limiter.tryAcquire(2);
    Reservation reservation = limiter.reserve(2);
    limiter.reserve(1).cancel();
    reservation.cancel();
    reservation.cancel();
    assertThat(granted(limiter, 5)).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void settlingChargesWhatTheCallReallyCost(Kind kind) {
    RateLimiter limiter = build(kind.daily(10));
    limiter.reserve(1).settle(6);
    assertThat(granted(limiter, 10)).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void anotherCountKeepsWhatWasUsed(Kind kind) {
    RateLimiter limiter = build(kind.daily(2)).forKey("a");
    assertThat(granted(limiter, 3)).isEqualTo(2);
    assertThat(granted(limiter.withCount(5), 9)).isEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource
  void aWaitThatCannotSucceedIsRefusedAtOnce(Kind kind) throws Exception {
    RateLimiter limiter = build(kind.daily(1));
    limiter.tryAcquire();
    assertThat(limiter.tryAcquire(Duration.ofHours(5)).retryAfter())
        .isBetween(Duration.ofHours(10), DAY);
  }

  @ParameterizedTest
  @EnumSource
  void racingThreadsGetExactlyTheCount(Kind kind) throws Exception {
    RateLimiter limiter = build(kind.daily(100));
    List<FutureTask<Long>> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      threads.add(new FutureTask<>(() -> granted(limiter, 60)));
      new Thread(threads.get(i)).start();
    }
    long total = 0;
    for (FutureTask<Long> thread : threads) {
      total += thread.get(1, TimeUnit.MINUTES);
    }
    assertThat(total).isEqualTo(100);
  }

  @Test
  void aLeakyBucketSpacesItsReservations() {
    RateLimiter limiter = build(RateLimiter.leakyBucket(24, DAY));
    assertThat(limiter.reserve(1, DAY).delay()).isZero();
    assertThat(limiter.tryAcquire().refused()).isTrue();
    assertThat(limiter.reserve(1, DAY).delay().toMinutes()).isBetween(55L, 60L);
    assertThat(limiter.reserve(1, DAY).delay().toMinutes()).isBetween(115L, 120L);
  }

  @Test
  void everyAlgorithmCanBeWaitedFor() throws Exception {
    Duration moment = Duration.ofMillis(30);
    for (RateLimiter.Builder builder :
        List.of(
            RateLimiter.slidingWindow(1, moment),
            RateLimiter.fixedWindow(1, moment),
            RateLimiter.tokenBucket(1, moment),
            RateLimiter.leakyBucket(1, moment))) {
      RateLimiter limiter = build(builder);
      long start = System.nanoTime();
      for (int i = 0; i < 2; i++) {
        assertThat(limiter.tryAcquire(LONG).granted()).isTrue();
        assertThat(limiter.tryAcquireAsync(LONG).get(1, TimeUnit.MINUTES).granted()).isTrue();
      }
      assertThat(System.nanoTime() - start).isGreaterThan(moment.toNanos());
    }
  }

  @Test
  void aCancelledFutureGivesItsPlaceBack() throws Exception {
    RateLimiter limiter = build(RateLimiter.tokenBucket(1, DAY));
    limiter.tryAcquire();
    CompletableFuture<Reservation> future = limiter.tryAcquireAsync(LONG);
    await(() -> daysToWait(limiter) == 2);
    assertThat(future.cancel(false)).isTrue();
    await(() -> daysToWait(limiter) == 1);
  }

  @Test
  void anInterruptGivesThePlaceBack() throws Exception {
    RateLimiter limiter = build(RateLimiter.tokenBucket(1, DAY));
    limiter.tryAcquire();
    FutureTask<Reservation> task = new FutureTask<>(() -> limiter.tryAcquire(LONG));
    Thread thread = new Thread(task);
    thread.start();
    await(() -> daysToWait(limiter) == 2);
    thread.interrupt();
    assertThatThrownBy(task::get).hasCauseInstanceOf(InterruptedException.class);
    await(() -> daysToWait(limiter) == 1);
  }

  @Test
  void aThreadThatIsInterruptedAlreadyTakesNothing() {
    RateLimiter limiter = build(RateLimiter.tokenBucket(1, DAY));
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> limiter.tryAcquire(DAY)).isInstanceOf(InterruptedException.class);
    assertThat(limiter.tryAcquire().granted()).isTrue();
  }

  @Test
  void aCallersCodeMayBlockOnTheLimiterWhenItsFutureCompletes() throws Exception {
    RateLimiter limiter = build(RateLimiter.leakyBucket(50, Duration.ofSeconds(1)));
    limiter.tryAcquire();
    CompletableFuture<Boolean> second =
        limiter
            .tryAcquireAsync(LONG)
            .thenApply(first -> limiter.tryAcquireAsync(LONG).join().granted());
    assertThat(second.get(1, TimeUnit.MINUTES)).isTrue();
  }

  private static long daysToWait(RateLimiter limiter) {
    return limiter.tryAcquire().retryAfter().plusHours(1).toDays();
  }

  private static void await(BooleanSupplier done) throws InterruptedException {
    for (int i = 0; i < 6000 && !done.getAsBoolean(); i++) {
      Thread.sleep(5);
    }
    assertThat(done.getAsBoolean()).isTrue();
  }
}
