package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.require;
import static dev.weir.fuzz.Fuzzed.requireSame;

import dev.weir.forecast.SeriesCsv;
import dev.weir.forecast.SeriesException;
import dev.weir.forecast.TimeSeries;
import java.util.Arrays;

/** The CSV that {@code weir forecast} reads. */
final class SeriesProperties {
  private SeriesProperties() {}

  static void check(String input) throws SeriesException {
    TimeSeries series;
    try {
      series = read(input);
    } catch (SeriesException e) {
      require(e.getMessage().startsWith("a.csv:"), "the error names the file", e);
      return;
    }
    require(series.stepMillis() > 0 && series.values().length > 0, "it has steps", summary(series));
    require(
        Arrays.stream(series.values()).noneMatch(Double::isInfinite),
        "its values are finite",
        summary(series));
    if (input.indexOf('\r') < 0) {
      TimeSeries resaved = read(input.replace("\n", "\r\n"));
      requireSame(summary(resaved), summary(series), "line ends change nothing");
    }
  }

  private static TimeSeries read(String input) throws SeriesException {
    return new SeriesCsv().read("a.csv", Inputs.stream(input));
  }

  private static String summary(TimeSeries series) {
    return series.startMillis() + " " + series.stepMillis() + Arrays.toString(series.values());
  }
}
