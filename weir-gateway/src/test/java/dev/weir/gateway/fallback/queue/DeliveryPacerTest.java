package dev.weir.gateway.fallback.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Rate;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DeliveryPacerTest {
  private static final long SECOND = 1_000_000_000;
  private static final Rate RATE = Rate.of(100, Duration.ofSeconds(1));

  private final DeliveryPacer pace = new DeliveryPacer();
  private long now = -7 * SECOND;

  @Test
  void theRateClimbsFromATenthToThePaceAndStaysThere() {
    assertThat(sentIn(1, true)).isBetween(10, 20);
    sentIn(5, true);
    assertThat(sentIn(10, true)).isBetween(999, 1001);
  }

  @Test
  void anOutageOfADayIsProbedEveryFiveSecondsAndEndsWithAClimb() {
    sentIn(10, true);
    assertThat(sentIn(86_400, false)).isBetween(17_280, 17_290);
    assertThat(pace.delay(RATE, 1, now + 60 * SECOND)).isEqualTo(Long.MAX_VALUE);

    now += pace.delay(RATE, 0, now);
    assertThat(sentIn(1, true)).isBetween(10, 20);
  }

  @Test
  void idleTimeIsNotMadeGoodInABurst() {
    sentIn(10, true);
    now += 3 * SECOND;
    assertThat(sentIn(1, true)).isBetween(100, 102);
    now += 60 * SECOND;
    assertThat(sentIn(1, true)).isBetween(10, 20);
  }

  @Test
  void deliveriesThatFailTogetherAreNoOutage() {
    for (int i = 1; i <= 10; i++) {
      pace.failed(now, now + i);
    }
    assertThat(pace.isOutage()).isFalse();
  }

  @Test
  void theClimbDelaysASlowPaceByASecondAtMost() {
    Rate hourly = Rate.of(1, Duration.ofHours(1));
    pace.start(hourly, now);

    assertThat(pace.delay(hourly, 0, now)).isEqualTo(3_601 * SECOND);
  }

  private int sentIn(int seconds, boolean well) {
    long end = now + seconds * SECOND;
    int sent = 0;
    for (; now + pace.delay(RATE, 0, now) < end; sent++) {
      now += pace.delay(RATE, 0, now);
      pace.start(RATE, now);
      if (well) {
        pace.responded(now);
      } else {
        pace.failed(now, now);
      }
    }
    now = end;
    return sent;
  }
}
