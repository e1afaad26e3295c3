package dev.weir.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ClockTest {
  @Test
  void theSystemClockTellsTheMachinesWallTime() {
    Clock clock = Clock.system();
    long before = System.currentTimeMillis();
    long nanos = clock.nanos();
    long millis = clock.epochMillisAt(nanos);
    assertThat(nanos).isNotNegative();
    assertThat(millis).isBetween(before - 1000, System.currentTimeMillis() + 1000);
  }

  @Test
  void aFakeClocksWallTimeStepsWhileItsElapsedTimeOnlyGrows() {
    FakeClock clock = new FakeClock(Instant.ofEpochSecond(100));
    clock.advance(Duration.ofSeconds(5));
    assertThat(clock.epochMillisAt(clock.nanos())).isEqualTo(105_000);

    clock.setWallTime(Instant.ofEpochSecond(50));

    assertThat(clock.nanos()).isEqualTo(5_000_000_000L);
    assertThat(clock.epochMillisAt(clock.nanos())).isEqualTo(50_000);
    assertThatIllegalArgumentException().isThrownBy(() -> clock.advanceTo(0));
  }
}
