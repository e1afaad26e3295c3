package dev.weir.forecast;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * One model's forecasts of a series, each made a horizon before its step, and then its forecast of
 * the steps past the end. NaN stands where there is none yet.
 */
final class ModelForecasts {
  /** Means over the steps of a stretch that have a value; coverage is NaN without an interval. */
  record ForecastAccuracy(double mae, double coverage, double width) {}

  private final ForecastModel model;
  private final TimeSeries series;
  private final double[] expected;
  private final double[] low;
  private final double[] high;
  private final String description;

  /** The model is fitted afresh at each of {@code fits}, on all the steps before it. */
  ModelForecasts(
      ForecastModel model, TimeSeries series, int horizon, List<Integer> fits, long seed) {
    this.model = model;
    this.series = series;
    expected = new double[series.size() + horizon];
    Arrays.fill(expected, Double.NaN);
    low = expected.clone();
    high = expected.clone();
    TimeSeries first = series.slice(0, fits.get(0));
    Predictor predictor = model.fit(first, horizon, seed);
    Forecaster forecaster = new Forecaster(predictor, first, horizon);
    for (int next = first.size(); next < series.size(); next++) {
      if (fits.indexOf(next) > 0) {
        predictor = model.fit(series.slice(0, next), horizon, seed);
        forecaster.refit(predictor);
      }
      keep(next + horizon - 1, forecaster.ahead(horizon), forecaster.calibrated());
      forecaster.observe(series.value(next));
    }
    for (int lead = 1; lead <= horizon; lead++) {
      keep(series.size() + lead - 1, forecaster.ahead(lead), true);
    }
    description = predictor.description();
  }

  private void keep(int step, ForecastEstimate estimate, boolean withInterval) {
    expected[step] = estimate.expected();
    low[step] = withInterval ? estimate.low() : Double.NaN;
    high[step] = withInterval ? estimate.high() : Double.NaN;
  }

  ForecastModel model() {
    return model;
  }

  String description() {
    return description;
  }

  ForecastEstimate at(int step) {
    return new ForecastEstimate(expected[step], low[step], high[step]);
  }

  /** Whether a step of the series has both a value and an interval. */
  boolean evaluated(int step) {
    return !Double.isNaN(series.value(step)) && !Double.isNaN(low[step]);
  }

  /** A hair does not put a value outside: 0 is in an interval from 0.0001 to 2. */
  boolean outside(int step) {
    double value = series.value(step);
    double rounding = 1e-9 * Math.abs(value) + 1e-3 * (high[step] - low[step]);
    return value < low[step] - rounding || value > high[step] + rounding;
  }

  ForecastAccuracy score(int from, int to) {
    int[] known = IntStream.range(from, to).filter(i -> !Double.isNaN(series.value(i))).toArray();
    int[] evaluated = IntStream.range(from, to).filter(this::evaluated).toArray();
    return new ForecastAccuracy(
        mean(known, i -> Math.abs(series.value(i) - expected[i])),
        mean(evaluated, i -> outside(i) ? 0 : 1),
        mean(evaluated, i -> high[i] - low[i]));
  }

  private static double mean(int[] steps, IntToDoubleFunction value) {
    return Arrays.stream(steps).mapToDouble(value).average().orElse(Double.NaN);
  }
}
