package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.limit.WindowBoundaries;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Redis's clock is the fake one here, and is years from that of the node which asks. */
class ServerClockTest {
  private static ClockedStore redis;
  private final FakeClock clock = new FakeClock();

  @BeforeAll
  static void start() {
    redis = ClockedStore.single();
  }

  @AfterAll
  static void stop() {
    redis.close();
  }

  @BeforeEach
  void empty() {
    redis.reset(clock);
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, PT24H, 2025-03-29T22:59:50Z",
    "Europe/Berlin, PT24H, 2025-10-25T21:59:50Z",
    "Europe/Berlin, PT2H, 2025-10-25T21:59:50Z",
    "Europe/Berlin, PT7S, 2025-03-30T00:59:50Z",
    "Europe/Berlin, PT0.001S, 2025-03-30T00:59:59.998Z",
    "Asia/Kathmandu, PT1H, 2025-01-01T00:00:00Z",
    "America/Santiago, PT168H, 2025-08-30T00:00:00Z",
    "Pacific/Auckland, month, 2024-01-31T10:59:50Z"
  })
  void windowsEndWhereTheCalendarSaysByTheServersClock(ZoneId zone, String length, Instant start) {
    Period period = length.equals("month") ? Period.ofMonths(1) : Period.of(Duration.parse(length));
    Limit limit = Limit.of("l", Algorithm.FIXED_WINDOW, new Rate(1, period, 1), zone);
    clock.setWallTime(start);
    for (int window = 0; window < 5; window++) {
      long now = clock.epochMillisAt(clock.nanos());
      long left = new WindowBoundaries(period, zone).after(now) - now;
      Charge first = charge(limit);
      assertThat(first.held()).isTrue();
      assertThat(first.resetNanos()).isEqualTo(left * 1_000_000);
      clock.advance(Duration.ofMillis(left - 1));
      assertThat(charge(limit).held()).isFalse();
      clock.advance(Duration.ofMillis(1));
    }
  }

  /** spring-cloud-gateway 2412. */
  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET", "FIXED_WINDOW", "LEAKY_BUCKET"})
  void aClockThatStepsBackAYearNeitherFreesAPermitNorFreezesTheLimit(Algorithm algorithm) {
    Limit limit = Limit.of("l", algorithm, Rate.of(1, Duration.ofHours(1)), ZoneOffset.UTC);
    assertThat(charge(limit).held()).isTrue();
    clock.setWallTime(Instant.parse("2024-01-01T00:00:00Z"));
    assertThat(charge(limit).retryNanos()).isEqualTo(Duration.ofHours(1).toNanos());
    clock.advance(Duration.ofMinutes(59));
    assertThat(charge(limit).held()).isFalse();
    clock.advance(Duration.ofMinutes(1));
    assertThat(charge(limit).held()).isTrue();
  }

  private Charge charge(Limit limit) {
    Charge charge = limit.charge(1);
    redis.charge(new Charge[] {charge}, 1, clock.nanos(), null);
    return charge;
  }
}
