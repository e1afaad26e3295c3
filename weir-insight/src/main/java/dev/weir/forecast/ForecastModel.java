package dev.weir.forecast;

import java.util.Locale;

/** The models that are compared, simplest first. */
enum ForecastModel {
  SEASONAL_NAIVE,
  HOLT_WINTERS,
  LSTM;

  /** A predictor that has seen the history and nothing else. */
  Predictor fit(TimeSeries history, int horizon, long seed) {
    return switch (this) {
      case SEASONAL_NAIVE -> SeasonalNaive.fit(history, horizon);
      case HOLT_WINTERS -> HoltWintersFit.to(history, horizon).after(history);
      case LSTM -> Lstm.fit(history, horizon, seed);
    };
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
