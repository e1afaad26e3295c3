package dev.weir.forecast;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Points outside the interval that deserve a look. One point in twenty is outside by design, so
 * being outside is not enough: a run of them must go far outside, or stay there.
 *
 * @param first the first step outside
 * @param last the last step outside
 * @param points how many steps from the first to the last are outside
 * @param worst the step that is farthest outside
 * @param reach how far that is from its forecast, where the interval's edge is 1
 */
record ForecastAlarm(int first, int last, int points, int worst, double reach) {
  /** With normal noise, about one point in 10,000 is this far out. */
  private static final double FAR = 2;

  private static final long HOUR_MILLIS = 3_600_000;
  private static final long ONE_INCIDENT_MILLIS = 6 * HOUR_MILLIS;

  static List<ForecastAlarm> in(TimeSeries series, ModelForecasts track, int horizon) {
    // Forecasts less than a horizon apart miss for the same reason, so a shorter run says little.
    int lasting = Math.max(6, Math.max(2 * horizon, series.stepsIn(HOUR_MILLIS)));
    List<ForecastAlarm> points = new ArrayList<>();
    boolean counts = true;
    for (int i = 0; i < series.size(); i++) {
      counts &= Double.isNaN(series.value(i)) || series.value(i) == Math.rint(series.value(i));
      if (track.outside(i)) {
        points.add(new ForecastAlarm(i, i, 1, i, reach(series.value(i), track.at(i), counts)));
      }
    }
    List<ForecastAlarm> runs =
        joined(points, 2).stream()
            .filter(run -> run.reach >= FAR || run.points >= lasting)
            .toList();
    return joined(runs, series.stepsIn(ONE_INCIDENT_MILLIS)).stream()
        .map(alarm -> alarm.recounted(track))
        .toList();
  }

  /** An interval of no width must not make an alarm of one request, or of a hundredth more. */
  private static double reach(double value, ForecastEstimate estimate, boolean counts) {
    double expected = SquareRootScale.of(estimate.expected());
    double edge =
        SquareRootScale.of(value > estimate.expected() ? estimate.high() : estimate.low());
    double least = Math.max(counts ? 1 : Double.MIN_NORMAL, 0.005 * Math.abs(expected));
    return Math.abs(SquareRootScale.of(value) - expected)
        / Math.max(least, Math.abs(edge - expected));
  }

  /** Makes one of alarms that are at most {@code steps} apart. */
  private static List<ForecastAlarm> joined(List<ForecastAlarm> alarms, int steps) {
    List<ForecastAlarm> joined = new ArrayList<>();
    for (ForecastAlarm next : alarms) {
      int end = joined.size() - 1;
      if (end >= 0 && next.first - joined.get(end).last <= steps) {
        joined.set(end, joined.get(end).with(next));
      } else {
        joined.add(next);
      }
    }
    return joined;
  }

  private ForecastAlarm with(ForecastAlarm later) {
    ForecastAlarm worse = later.reach > reach ? later : this;
    return new ForecastAlarm(first, later.last, points + later.points, worse.worst, worse.reach);
  }

  private ForecastAlarm recounted(ModelForecasts track) {
    int outside = (int) IntStream.rangeClosed(first, last).filter(track::outside).count();
    return new ForecastAlarm(first, last, outside, worst, reach);
  }
}
