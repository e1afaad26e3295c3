package dev.weir.forecast;

/** The baseline: the value at the same time yesterday, or last week if that has done better. */
final class SeasonalNaive implements Predictor {
  private final RecentSeriesValues past = new RecentSeriesValues();
  private final int period;
  private final String description;
  private double last;

  private SeasonalNaive(int period, String description) {
    this.period = period;
    this.description = description;
  }

  static Predictor fit(TimeSeries history, int horizon) {
    int day = history.stepsIn(TimeSeries.DAY_MILLIS);
    int week = history.stepsIn(TimeSeries.WEEK_MILLIS);
    SeasonalNaive model;
    if (week > 1 && error(history, week, week, horizon) < error(history, day, week, horizon)) {
      model = new SeasonalNaive(week, "the week before");
    } else if (day > 1 && history.size() >= day) {
      model = new SeasonalNaive(day, "the day before");
    } else {
      model = new SeasonalNaive(1, "the last value");
    }
    for (double value : history.values()) {
      model.observe(value);
    }
    return model;
  }

  /** The total error on steps from {@code from} on, so that two seasons are judged on the same. */
  private static double error(TimeSeries history, int period, int from, int horizon) {
    Predictor model = new SeasonalNaive(period, "");
    double sum = 0;
    for (int target = horizon; target < history.size(); target++) {
      model.observe(history.value(target - horizon));
      if (target >= from && !Double.isNaN(history.value(target))) {
        sum += Math.abs(history.value(target) - model.predict(horizon));
      }
    }
    return sum;
  }

  @Override
  public void observe(double value) {
    past.add(value);
    last = Double.isNaN(value) ? last : value;
  }

  @Override
  public double predict(int lead) {
    return past.sameTime(lead, period, 1, last);
  }

  @Override
  public String description() {
    return description;
  }
}
