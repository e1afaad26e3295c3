package dev.weir;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.time.FakeClock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class RateLimiterTest extends RateLimiterContract {
  private static final Duration SECOND = ofSeconds(1);
  private final FakeClock clock = new FakeClock();

  @Override
  protected RateLimiter build(RateLimiter.Builder builder) {
    return builder.build();
  }

  @Test
  void aRefusalsWaitIsExact() {
    RateLimiter limiter = RateLimiter.tokenBucket(10, SECOND).burst(2).clock(clock).build();
    assertThat(granted(limiter, 5)).isEqualTo(2);
    assertThat(limiter.tryAcquire()).hasToString("RATE_LIMITED, retry after 100 ms");
    assertThat(limiter.reserve(2, ofMillis(50)).retryAfter()).isEqualTo(ofMillis(200));
    clock.advance(ofMillis(99));
    assertThat(limiter.tryAcquire().refused()).isTrue();
    clock.advance(ofMillis(1));
    assertThat(limiter.tryAcquire().granted()).isTrue();
  }

  @Test
  void waitsEndInOrderEachAtItsOwnTime() {
    for (RateLimiter.Builder builder :
        List.of(RateLimiter.leakyBucket(1, SECOND), RateLimiter.slidingWindow(1, SECOND))) {
      FakeClock own = new FakeClock();
      RateLimiter limiter = builder.clock(own).build();
      List<String> heard = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        limiter
            .tryAcquireAsync(ofSeconds(2))
            .thenAccept(told -> heard.add(told.granted() ? "at " + own.nanos() / 1e9 : "refused"));
      }
      own.advance(DAY);
      assertThat(heard).containsExactlyInAnyOrder("at 0.0", "at 1.0", "at 2.0", "refused");
      assertThat(own.waiting()).isZero();
    }
  }

  @Test
  void aClockThatSkipsWaitsLetsOneThreadBlock() throws Exception {
    RateLimiter limiter = RateLimiter.monthly(1).clock(clock.skipWaits()).build();
    for (int i = 0; i < 3; i++) {
      assertThat(limiter.tryAcquire(ChronoUnit.FOREVER.getDuration()).granted()).isTrue();
    }
    assertThat(Duration.ofNanos(clock.nanos())).isEqualTo(Duration.ofDays(31 + 28));
    assertThat(limiter.tryAcquire(ofSeconds(-1)).refused()).isTrue();
  }

  @Test
  void aFutureThatTimesOutTakesNothingLaterAndLeavesNoAlarm() {
    for (RateLimiter.Builder builder :
        List.of(RateLimiter.tokenBucket(1, SECOND), RateLimiter.slidingWindow(1, SECOND))) {
      RateLimiter limiter = builder.clock(clock).build();
      limiter.tryAcquire();
      CompletableFuture<Reservation> future = limiter.tryAcquireAsync(DAY);
      assertThat(clock.waiting()).isOne();
      future.completeExceptionally(new TimeoutException());
      assertThat(clock.waiting()).isZero();
      clock.advance(SECOND);
      assertThat(limiter.tryAcquire().granted()).isTrue();
    }
  }

  @Test
  void aWindowReservesOnlyWhatIsFreeNow() {
    RateLimiter limiter = RateLimiter.slidingWindow(1, SECOND).clock(clock).build();
    assertThat(limiter.reserve(1, DAY).granted()).isTrue();
    assertThat(limiter.reserve(1, DAY).retryAfter()).isEqualTo(SECOND);
  }

  @Test
  void badArgumentsAreNamed() {
    RateLimiter.Builder window = RateLimiter.slidingWindow(1, SECOND);
    assertThatThrownBy(() -> RateLimiter.tokenBucket(0, SECOND))
        .hasMessage("count must be from 1 to 1000000000000, but is 0");
    assertThatThrownBy(() -> RateLimiter.tokenBucket(1, Duration.ZERO))
        .hasMessage("period must be from 1 ms to 3660 days, but is PT0S");
    assertThatThrownBy(() -> window.burst(5)).hasMessage("only a token bucket has a burst");
    assertThatThrownBy(() -> window.zone(ZoneId.of("UTC")))
        .hasMessage("only a fixed window has a zone");
    assertThatThrownBy(() -> window.build().tryAcquire(-1)).hasMessageStartingWith("permits must");
    assertThatThrownBy(() -> window.build().forKey(null)).hasMessage("key");
  }

  @Test
  void sharingNamesTheDependencyThatItLacks() {
    assertThatThrownBy(() -> LimitStore.redis("redis://127.0.0.1:1").open())
        .hasMessage("Shared limits need the dependency dev.weir:weir-redis");
  }
}
