package dev.weir.forecast;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Follows a series and forecasts its next steps, with intervals from its own recent misses. Fitting
 * is the costly part; {@link #observe} and {@link #ahead} take microseconds, so fit now and then
 * and observe in between. The same calls give the same results on every machine. Not thread-safe.
 */
public final class Forecaster {
  /** The fewest values, gaps aside, that {@link #fit} accepts. */
  public static final int FEWEST_VALUES = 12;

  /** For leads of 1, 2, 4 and so on, and the horizon. A lead between them uses the next one up. */
  private final List<ForecastErrors> misses = new ArrayList<>();

  private final int horizon;
  private Predictor predictor;
  private boolean seenNegative;

  /** The predictor has seen the history and nothing more. */
  Forecaster(Predictor predictor, TimeSeries history, int horizon) {
    this.predictor = predictor;
    this.horizon = horizon;
    seenNegative = Arrays.stream(history.values()).anyMatch(value -> value < 0);
    for (int lead = 1; lead < horizon; lead *= 2) {
      misses.add(new ForecastErrors(lead));
    }
    misses.add(new ForecastErrors(horizon));
  }

  /**
   * Fits Holt-Winters for forecasts up to {@code horizon} steps past the end of the history. A
   * daily season is tried from 30 hours of history, and a weekly one from 9 days.
   *
   * @throws IllegalArgumentException if there are fewer than {@link #FEWEST_VALUES} values
   */
  public static Forecaster fit(TimeSeries history, int horizon) {
    if (history.known() < FEWEST_VALUES || horizon < 1) {
      throw new IllegalArgumentException(
          "Cannot forecast %s steps from %s values".formatted(horizon, history.known()));
    }
    int first = 0;
    while (Double.isNaN(history.value(first))) {
      first++;
    }
    TimeSeries series = history.slice(first, history.size());
    HoltWintersFit fit = HoltWintersFit.to(series, horizon);
    TimeSeries earlier = series.slice(0, fit.scoredFrom());
    Forecaster forecaster = new Forecaster(fit.after(earlier), earlier, horizon);
    for (int i = earlier.size(); i < series.size(); i++) {
      forecaster.observe(series.value(i));
    }
    // The same settings, with seasons from the whole history. The misses still apply.
    forecaster.predictor = fit.after(series);
    return forecaster;
  }

  /** Moves on one step, with its value or NaN for a gap. */
  public void observe(double value) {
    for (ForecastErrors atLead : misses) {
      atLead.record(expected(atLead.lead()), value);
    }
    seenNegative |= value < 0;
    predictor.observe(value);
  }

  /** The value {@code steps} after the last one seen, from 1 to the horizon. */
  public ForecastEstimate ahead(int steps) {
    if (steps < 1 || steps > horizon) {
      throw new IllegalArgumentException("%s is not from 1 to %s".formatted(steps, horizon));
    }
    int index = 0;
    while (misses.get(index).lead() < steps) {
      index++;
    }
    ForecastEstimate estimate = misses.get(index).around(expected(steps));
    return new ForecastEstimate(estimate.expected(), possible(estimate.low()), estimate.high());
  }

  /** Goes on with another predictor, which has seen the same steps. */
  void refit(Predictor fitted) {
    predictor = fitted;
    misses.forEach(ForecastErrors::changeModel);
  }

  /** Whether enough forecasts at the horizon have been checked for their interval to hold. */
  boolean calibrated() {
    return misses.get(misses.size() - 1).count() >= ForecastErrors.ENOUGH;
  }

  private double expected(int steps) {
    return possible(predictor.predict(steps));
  }

  /** A series that has never been negative is taken to be one that cannot be. */
  private double possible(double value) {
    return seenNegative ? value : Math.max(0, value);
  }
}
