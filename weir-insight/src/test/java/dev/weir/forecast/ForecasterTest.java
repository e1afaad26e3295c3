package dev.weir.forecast;

import static dev.weir.forecast.Traffic.DAY;
import static dev.weir.forecast.Traffic.WEEK;
import static dev.weir.forecast.Traffic.noisy;
import static dev.weir.forecast.Traffic.series;
import static dev.weir.forecast.Traffic.usual;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ForecasterTest {
  @Test
  void itForeseesTheDayAndTheWeekend() {
    int size = 4 * WEEK + 5 * DAY - 4;
    Forecaster forecaster = Forecaster.fit(series(noisy(size, 1)), DAY);

    for (int steps = 1; steps <= DAY; steps++) {
      assertThat(forecaster.ahead(steps).expected())
          .isCloseTo(usual(size - 1 + steps), withinPercentage(15));
    }
  }

  @Test
  void itsIntervalHoldsAboutNineteenValuesInTwenty() {
    double[] values = noisy(8 * WEEK, 2);
    Forecaster forecaster = Forecaster.fit(series(values).slice(0, 4 * WEEK), 2);
    int inside = 0;
    for (int i = 4 * WEEK; i < values.length - 1; i++) {
      ForecastEstimate estimate = forecaster.ahead(2);
      inside += estimate.low() <= values[i + 1] && values[i + 1] <= estimate.high() ? 1 : 0;
      forecaster.observe(values[i]);
    }

    assertThat(inside / (4.0 * WEEK)).isBetween(0.93, 0.98);
  }

  @Test
  void spikesAndGapsBendNeitherTheNextStepNorTheSameTimeTomorrow() {
    double[] values = noisy(4 * WEEK + DAY, 3);
    Arrays.fill(values, 0, 5, Double.NaN);
    Arrays.fill(values, 2 * WEEK, 2 * WEEK + 2 * DAY, Double.NaN);
    values[3 * WEEK + DAY + 10] = 1e7;
    values[values.length - 20] = 1e7;
    Forecaster forecaster = Forecaster.fit(series(values), DAY);
    forecaster.observe(1e7);

    for (int steps = 1; steps <= DAY; steps++) {
      assertThat(forecaster.ahead(steps).expected())
          .isCloseTo(usual(values.length + steps), withinPercentage(15));
    }
  }

  @Test
  void aLastingChangeIsFollowedEvenAfterPerfectCalm() {
    Forecaster forecaster = Forecaster.fit(series(WEEK, i -> 100), 1);
    for (int i = 0; i < 16; i++) {
      forecaster.observe(300);
    }

    assertThat(forecaster.ahead(1).expected()).isCloseTo(300, withinPercentage(5));
  }

  @Test
  void anOutageDoesNotLowerTheNextDay() {
    double[] values = noisy(5 * WEEK, 4);
    Arrays.fill(values, 4 * WEEK + 12, 4 * WEEK + 36, 0);
    Forecaster forecaster = Forecaster.fit(series(values).slice(0, 4 * WEEK), 2);
    double ratios = 0;
    for (int i = 4 * WEEK; i < 4 * WEEK + 2 * DAY + 12; i++) {
      ratios += i < 4 * WEEK + DAY + 12 ? 0 : forecaster.ahead(2).expected() / usual(i + 1);
      forecaster.observe(values[i]);
    }

    assertThat(ratios / DAY).isCloseTo(1, within(0.05));
  }

  @Test
  void aDozenValuesAreEnoughAndFewerAreRefused() {
    ForecastEstimate estimate = Forecaster.fit(series(12, i -> 95 + i * i * 7 % 11), 2).ahead(2);

    assertThat(estimate.expected()).isCloseTo(100, within(6.0));
    assertThat(estimate.low()).isBetween(60.0, 97.0);
    assertThat(estimate.high()).isBetween(103.0, 140.0);
    assertThatIllegalArgumentException().isThrownBy(() -> Forecaster.fit(series(11, i -> 1), 1));
  }

  @Test
  void silenceIsForecastAsSilence() {
    assertThat(Forecaster.fit(series(WEEK, i -> 0), 2).ahead(2))
        .isEqualTo(new ForecastEstimate(0, 0, 0));
  }
}
