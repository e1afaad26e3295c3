package dev.weir.forecast;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The end of a series and its forecast, in characters, one step to a column. */
final class TextPlot {
  private static final int ROWS = 10;
  private static final int COLUMNS = 72;

  private TextPlot() {}

  /** A long horizon is thinned, so that the forecast takes at most a third of the width. */
  static String draw(Backtest test) {
    TimeSeries series = test.series();
    ModelForecasts track = test.chosen();
    int every = (3 * test.horizon() + COLUMNS - 1) / COLUMNS;
    int last = series.size() - 1 + test.horizon();
    int[] steps =
        IntStream.range(0, COLUMNS)
            .map(column -> last - (COLUMNS - 1 - column) * every)
            .filter(step -> step >= 0)
            .toArray();
    double[] shown =
        Arrays.stream(steps)
            .boxed()
            .flatMapToDouble(
                i -> DoubleStream.of(point(test, i), track.at(i).low(), track.at(i).high()))
            .filter(Double::isFinite)
            .sorted()
            .toArray();
    double least = Math.min(0, shown[0]);
    double most = shown[shown.length - 1] > least ? shown[shown.length - 1] : least + 1;
    double rowHeight = (most - least) / (ROWS - 1);
    int margin =
        Math.max(
                TimeSeriesFormatter.number(least).length(),
                TimeSeriesFormatter.number(most).length())
            + 2;
    StringBuilder text = new StringBuilder();
    for (int row = ROWS - 1; row >= 0; row--) {
      String label =
          row == ROWS - 1
              ? TimeSeriesFormatter.number(most)
              : row == 0 ? TimeSeriesFormatter.number(least) : "";
      StringBuilder line = new StringBuilder(" ".repeat(margin - label.length()) + label + " |");
      for (int step : steps) {
        line.append(
            symbol(test, step, least + (row - 0.5) * rowHeight, least + (row + 0.5) * rowHeight));
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text
        + " ".repeat(margin + 2)
        + "From %s:  o value  ! outside  : interval  + forecast\n"
            .formatted(TimeSeriesFormatter.time(series.millisAt(steps[0])));
  }

  private static double point(Backtest test, int step) {
    TimeSeries series = test.series();
    return step < series.size() ? series.value(step) : test.chosen().at(step).expected();
  }

  private static char symbol(Backtest test, int step, double from, double to) {
    double point = point(test, step);
    if (point >= from && point < to) {
      return step >= test.series().size() ? '+' : test.chosen().outside(step) ? '!' : 'o';
    }
    ForecastEstimate estimate = test.chosen().at(step);
    return estimate.high() >= from && estimate.low() < to ? ':' : ' ';
  }
}
