package dev.weir.limit;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.time.FakeClock;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WallClockWindowsTest {
  @ParameterizedTest
  @CsvSource({
    "PT1M,  UTC,               2025-06-01T12:00:59.999Z,  2025-06-01T12:01:00Z",
    "PT1H,  Asia/Kolkata,      2025-06-01T12:10:00+05:30, 2025-06-01T13:00:00+05:30",
    "P1D,   America/New_York,  2025-03-09T00:00:00-05:00, 2025-03-10T00:00:00-04:00",
    "P1D,   America/New_York,  2025-11-02T00:00:00-04:00, 2025-11-03T00:00:00-05:00",
    "PT1M,  America/New_York,  2025-11-02T01:59:30-04:00, 2025-11-02T01:00:00-05:00",
    "PT1H,  America/New_York,  2025-11-02T01:30:00-04:00, 2025-11-02T01:00:00-05:00",
    "PT6H,  America/New_York,  2025-11-02T00:30:00-04:00, 2025-11-02T06:00:00-05:00",
    "PT6H,  America/New_York,  2025-03-09T00:30:00-05:00, 2025-03-09T06:00:00-04:00",
    "PT2H,  America/New_York,  2025-03-09T01:30:00-05:00, 2025-03-09T03:00:00-04:00",
    "P1D,   America/Havana,    2024-11-03T00:30:00-04:00, 2024-11-04T00:00:00-05:00",
    "P1D,   America/Sao_Paulo, 2018-11-03T12:00:00-03:00, 2018-11-04T01:00:00-02:00",
    "P7D,   UTC,               2025-01-01T00:00:00Z,      2025-01-06T00:00:00Z",
    "1,     UTC,               2024-02-01T00:00:00Z,      2024-03-01T00:00:00Z",
    "1,     Europe/Berlin,     2025-03-01T00:00:00+01:00, 2025-04-01T00:00:00+02:00",
    "3,     UTC,               2025-11-15T00:00:00Z,      2026-01-01T00:00:00Z",
  })
  void aWindowEndsWhereTheLocalClockSays(
      String periodOrMonths, ZoneId zone, OffsetDateTime start, OffsetDateTime end) {
    Period period =
        periodOrMonths.startsWith("P")
            ? Period.of(Duration.parse(periodOrMonths))
            : Period.ofMonths(Integer.parseInt(periodOrMonths));
    FakeClock clock = new FakeClock(start.toInstant());
    Rig rig = new Rig(Algorithm.FIXED_WINDOW, new Rate(2, period, 2), 10, zone, clock);
    Duration length = Duration.between(start, end);

    assertThat(rig.passes(3)).isEqualTo(2);
    assertThat(rig.charge().retryNanos()).isEqualTo(length.toNanos());
    clock.advance(length.minusMillis(1));
    assertThat(rig.passes(1)).isZero();
    clock.advance(Duration.ofMillis(1));
    assertThat(rig.passes(3)).isEqualTo(2);
  }

  @Test
  void aClockThatStepsBackIntoASpentWindowDoesNotReopenIt() {
    Rig rig = new Rig(Algorithm.FIXED_WINDOW, Rate.of(5, ofMinutes(1)));
    rig.passes(5);
    rig.clock.advance(ofSeconds(65));
    assertThat(rig.passes(10)).isEqualTo(5);

    rig.clock.setWallTime(Instant.parse("2025-01-01T00:00:55Z"));

    assertThat(rig.charge().retryNanos()).isEqualTo(ofSeconds(65).toNanos());
    rig.clock.advance(ofSeconds(64));
    assertThat(rig.passes(1)).isZero();
    rig.clock.advance(ofSeconds(1));
    assertThat(rig.passes(10)).isEqualTo(5);
  }

  @Test
  void aClockThatWasAYearAheadCostsOneWindowAtMost() {
    Rig rig = new Rig(Algorithm.FIXED_WINDOW, Rate.of(5, ofMinutes(1)));
    rig.clock.setWallTime(Instant.parse("2026-01-01T00:00:10Z"));
    rig.passes(5);

    rig.clock.setWallTime(Instant.parse("2025-01-01T00:00:30Z"));

    assertThat(rig.charge().retryNanos()).isEqualTo(ofSeconds(90).toNanos());
    rig.clock.advance(ofSeconds(90));
    assertThat(rig.passes(10)).isEqualTo(5);
  }
}
