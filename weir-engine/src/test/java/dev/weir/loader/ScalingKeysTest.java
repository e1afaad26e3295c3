package dev.weir.loader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.policy.LearnSettings;
import dev.weir.policy.SurgeSettings;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScalingKeysTest {
  @Test
  void aSurgeNeedsOnlyItsRate() {
    SurgeSettings settings = Policies.limit("rate: 10/s, surge: 1200/min").surge();
    assertThat(settings.times()).isEqualTo(2);
    assertThat(settings.over()).isEqualTo(3);
    assertThat(settings.window()).isEqualTo(Duration.ofMinutes(1));
  }

  @Test
  void theBoundsOfLearningAreCountsInTheLimitsPeriod() {
    assertThat(Policies.limit("rate: 100/min, learn: { min: 1/s, max: 1_000 }").learn())
        .isEqualTo(new LearnSettings(60, 1000, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.5x", "2.5X", "2.5 x", "2.5×", "2.5"})
  void aMultipleIsReadAsPeopleTypeIt(String over) {
    assertThat(Policies.limit("rate: 1/s, surge: { rate: 2/s, over: " + over + " }").surge().over())
        .isEqualTo(2.5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "rate: 10/s, surge: { rate: 600/min } | must be higher than the limit's own",
        "rate: 10/s, surge: { over: 2x } | rate",
        "rate: 10/s, surge: { rate: 20/s, over: 1x } | is not above 1x",
        "rate: 10/s, surge: { rate: 20/s, over: 300% } | is not a multiple, such as 3x",
        "rate: 10/s, surge: { rate: 20/s, window: 10ms } | is not between 1s and 1day",
        "rate: 0/s, plans: { a: 1/s }, surge: 20/s | so that cannot be 0",
        "rate: ten, surge: 20/s | is not a rate",
        "in_flight: 5, surge: 20/s | applies only to a 'rate'",
        "in_flight: 5, warm_up: 20s | applies only to a 'rate'",
        "in_flight: 5, learn: { min: 1, max: 9 } | applies only to a 'rate'",
        "rate: 10/s, learn: { min: 1 } | max",
        "rate: 10/s, learn: { min: 30, max: 20 } | is above 'max'",
        "rate: 10/s, learn: { min: 1/min, max: 20 } | is under one request",
        "rate: 10/s, learn: { min: 11, max: 20 } | is above the limit's 'rate'",
        "rate: 10/s, learn: { min: 1, max: 60/min } | is below the limit's 'rate'",
        "rate: 10/s, learn: { min: few, max: 20 } | is not a rate",
        "rate: 10/month, learn: { min: 1, max: 20 } | a day or less",
        "rate: 10/s, warm_up: 30 | has no unit",
        "rate: 10/s, slow_start: 30s | warm_up"
      })
  void oneMistakeMakesOneError(String keys, String cause) {
    assertThat(Policies.errors("limits: { a: { " + keys + " } }"))
        .singleElement()
        .asString()
        .contains(cause);
  }
}
