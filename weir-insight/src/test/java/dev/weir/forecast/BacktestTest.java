package dev.weir.forecast;

import static dev.weir.forecast.Traffic.DAY;
import static dev.weir.forecast.Traffic.WEEK;
import static dev.weir.forecast.Traffic.noisy;
import static dev.weir.forecast.Traffic.series;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BacktestTest {
  private static final int HORIZON = 2;

  /** Changes start just before and after each fit, and inside a gap. */
  @Test
  void changingTheFutureChangesNoEarlierForecastOrInterval() throws Exception {
    double[] values = noisy(320, 1);
    Arrays.fill(values, 250, 256, Double.NaN);
    Backtest original = run(values);

    for (int from : new int[] {40, 80, 160, 161, 224, 253}) {
      double[] changed = values.clone();
      for (int i = from; i < changed.length; i++) {
        changed[i] = i % 7 == 3 ? Double.NaN : -50.0 * i;
      }
      Backtest other = run(changed);

      for (int model = 0; model < ForecastModel.values().length; model++) {
        ModelForecasts before = original.tracks().get(model);
        ModelForecasts after = other.tracks().get(model);
        assertThat(estimates(after, from + HORIZON)).isEqualTo(estimates(before, from + HORIZON));
        assertThat(after.at(values.length)).isNotEqualTo(before.at(values.length));
      }
    }
  }

  @Test
  void theChoiceStandsWhenAnotherModelDoesBetterOnTheReportedStretch() throws Exception {
    Random random = new Random(2);
    double[] values = series(10 * DAY, i -> 100 + 10 * random.nextGaussian()).values();
    for (int i = 7 * DAY; i < values.length; i++) {
      values[i] = values[i - DAY];
    }

    Backtest test = run(values);

    assertThat(test.choosing().to()).isLessThanOrEqualTo(test.reported().from() - HORIZON + 1);
    assertThat(test.reportedScore(test.tracks().get(0)).mae()).isZero();
    assertThat(test.chosen().model()).isNotEqualTo(ForecastModel.SEASONAL_NAIVE);
  }

  @Test
  void bothModelsBeatABaselineThatUsesTheBetterSeason() throws Exception {
    double[] values = noisy(6 * WEEK, 3);

    Backtest test = run(values);

    double weekBefore =
        IntStream.range(test.reported().from(), values.length)
            .mapToDouble(i -> Math.abs(values[i] - values[i - WEEK]))
            .average()
            .orElseThrow();
    assertThat(test.reportedScore(test.tracks().get(0)).mae()).isCloseTo(weekBefore, within(1e-9));
    for (ModelForecasts track : test.tracks().subList(1, 3)) {
      assertThat(test.againstBaseline(track)).isLessThan(0.92);
      assertThat(test.reportedScore(track).coverage()).isBetween(0.92, 0.995);
    }
  }

  @Test
  void theBaselineUsesTheDayWhereWeeksDoNotRepeatAndLooksPastAGap() {
    double[] values = series(3 * WEEK, i -> i + 100 * (i % DAY)).values();
    values[values.length - DAY] = Double.NaN;

    Predictor naive = SeasonalNaive.fit(series(values), DAY + 2);

    assertThat(naive.predict(1)).isEqualTo(values[values.length - 2 * DAY]);
    assertThat(naive.predict(2)).isEqualTo(values[values.length - DAY + 1]);
    assertThat(naive.predict(DAY + 2)).isEqualTo(naive.predict(2));
  }

  @Test
  void aSpikeAndAnOutageAreOneAlarmEachAndNoiseIsNone() throws Exception {
    Random random = new Random(4);
    double[] values = series(2 * WEEK, i -> 1000 + 50 * random.nextGaussian()).values();
    values[300] = 3000;
    Arrays.fill(values, 500, 506, 0);
    Arrays.fill(values, 600, 620, Double.NaN);

    Backtest test = run(values);

    assertThat(test.alarms()).extracting(ForecastAlarm::first).containsExactly(300, 500);
    assertThat(test.outside()).contains(300, 500, 501).hasSizeGreaterThan(15);
    assertThat(test.toText(List.of())).containsPattern("01-07 06:00 +high +3,000");
  }

  @Test
  void aStrayRequestOnASilentRouteIsNoAlarmAndABurstIsOne() throws Exception {
    double[] values = new double[300];
    values[150] = 1;
    values[250] = 40;

    assertThat(run(values).alarms()).extracting(ForecastAlarm::first).containsExactly(250);
  }

  @Test
  void theZerosOfAQuietRouteAreInsideEveryModelsInterval() throws Exception {
    Random random = new Random(7);
    Backtest test = run(series(500, i -> random.nextInt(5) == 0 ? 1 : 0).values());

    assertThat(test.tracks()).allMatch(track -> test.reportedScore(track).coverage() > 0.9);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 7, -0.3})
  void aConstantIsForecastAsItselfWithNothingOutside(double value) throws Exception {
    Backtest test = run(series(150, i -> value).values());

    assertThat(test.chosen().model()).isEqualTo(ForecastModel.SEASONAL_NAIVE);
    assertThat(test.chosen().at(151).expected()).isEqualTo(value);
    assertThat(test.outside()).isEmpty();
    assertThat(test.toText(List.of()) + test.toJson(List.of()) + test.toHtml("", List.of()))
        .doesNotContain("NaN", "Infinity");
  }

  @Test
  void aSeedRepeatsExactlyAndAnotherChangesOnlyTheLstm() throws Exception {
    TimeSeries series = series(noisy(150, 5));
    Backtest first = Backtest.run(series, Duration.ofHours(1), 1);
    Backtest other = Backtest.run(series, Duration.ofHours(1), 2);

    assertThat(run(series.values()).toJson(List.of())).isEqualTo(first.toJson(List.of()));
    assertThat(other.tracks().get(1).at(150)).isEqualTo(first.tracks().get(1).at(150));
    assertThat(other.tracks().get(2).at(150)).isNotEqualTo(first.tracks().get(2).at(150));
  }

  @Test
  void theShortestSeriesIsForecastAndOneThatCannotBeTestedSaysWhy() throws Exception {
    assertThat(run(noisy(24, 6)).toText(List.of())).contains("too short to tell", "12:30");
    assertThatThrownBy(() -> run(noisy(23, 6))).hasMessageContaining("23 values, and a back-test");
    assertThatThrownBy(() -> Backtest.run(series(noisy(DAY, 6)), Duration.ofDays(1), 1))
        .hasMessageContaining("--horizon 3h or less");
    assertThatThrownBy(() -> run(series(100, i -> i < 45 || i > 75 ? 1 : Double.NaN).values()))
        .hasMessageContaining("no value from 2024-01-02 01:30 to 2024-01-02 10:30");
  }

  private static List<ForecastEstimate> estimates(ModelForecasts track, int to) {
    return IntStream.range(0, to).mapToObj(track::at).toList();
  }

  private static Backtest run(double[] values) throws SeriesException {
    return Backtest.run(series(values), Duration.ofHours(1), 1);
  }
}
