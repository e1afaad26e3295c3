package dev.weir.forecast;

import dev.weir.report.ReportValueFormatter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Every model's forecasts of a series from rolling origins, and the choice between them.
 *
 * <p>Models are fitted at an eighth of the series, a quarter, a half and seven tenths, each time on
 * the steps before, and in between are told one value at a time. The choice is made on forecasts
 * from the third fit, and the errors reported are those from the fourth.
 */
public final class Backtest {
  private static final int FEWEST_VALUES = 2 * Forecaster.FEWEST_VALUES;
  private static final int FEWEST_HORIZONS = 8;

  /** The steps from {@code from} up to, and not including, {@code to}. */
  record StepRange(int from, int to) {}

  private final TimeSeries series;
  private final int horizon;
  private final long seed;
  private final StepRange choosing;
  private final StepRange reported;
  private final List<ModelForecasts> tracks;
  private final ModelForecasts chosen;
  private final List<ForecastAlarm> alarms;

  private Backtest(TimeSeries series, int horizon, long seed) throws SeriesException {
    this.series = series;
    this.horizon = horizon;
    this.seed = seed;
    int size = series.size();
    int half = size / 2;
    int split = (int) (size * 7L / 10);
    // A stretch starts with the first step that was forecast after its fit.
    choosing = withValues(half + horizon - 1, split, "choose a model");
    reported = withValues(split + horizon - 1, size, "measure errors");
    List<Integer> fits =
        Stream.of(size / 8, size / 4, half, split)
            .filter(at -> at >= Math.max(Forecaster.FEWEST_VALUES, 3 * horizon))
            .toList();
    tracks =
        Arrays.stream(ForecastModel.values())
            .map(model -> new ModelForecasts(model, series, horizon, fits, seed))
            .toList();
    StepRange earlier = choosing;
    chosen =
        tracks.stream()
            .min(Comparator.comparingDouble(track -> track.score(earlier.from, earlier.to).mae()))
            .orElseThrow();
    alarms = ForecastAlarm.in(series, chosen, horizon);
  }

  /** The horizon is rounded up to whole steps. */
  public static Backtest run(TimeSeries series, Duration horizon, long seed)
      throws SeriesException {
    if (series.known() < FEWEST_VALUES) {
      throw new SeriesException(
          "has %s, and a back-test needs %s."
              .formatted(ReportValueFormatter.count(series.known(), "value"), FEWEST_VALUES));
    }
    long step = series.stepMillis();
    long steps = Math.max(1, (horizon.toMillis() + step - 1) / step);
    int most = series.size() / FEWEST_HORIZONS;
    if (steps > most) {
      throw new SeriesException(
          "covers %s, and a back-test needs %s times the horizon of %s. Give a longer series, or --horizon %s or less."
              .formatted(
                  TimeSeriesFormatter.duration(series.size() * step),
                  FEWEST_HORIZONS,
                  TimeSeriesFormatter.duration(steps * step),
                  TimeSeriesFormatter.duration(most * step)));
    }
    return new Backtest(series, (int) steps, seed);
  }

  private StepRange withValues(int from, int to, String purpose) throws SeriesException {
    if (series.slice(from, to).known() == 0) {
      throw new SeriesException(
          "has no value from %s to %s, the stretch used to %s. Give the part before that gap, or the part after."
              .formatted(
                  TimeSeriesFormatter.time(series.millisAt(from)),
                  TimeSeriesFormatter.time(series.millisAt(to - 1)),
                  purpose));
    }
    return new StepRange(from, to);
  }

  /** The notes, such as those from reading the series, are shown with the report. */
  public String toText(List<String> notes) {
    return ForecastTextReport.write(this, notes);
  }

  public String toJson(List<String> notes) {
    return ForecastJsonReport.write(this, notes);
  }

  public String toHtml(String name, List<String> notes) {
    return ForecastHtmlReport.write(this, name, notes);
  }

  TimeSeries series() {
    return series;
  }

  /** In steps. */
  int horizon() {
    return horizon;
  }

  long seed() {
    return seed;
  }

  StepRange choosing() {
    return choosing;
  }

  StepRange reported() {
    return reported;
  }

  /** In the order of {@link ForecastModel}. */
  List<ModelForecasts> tracks() {
    return tracks;
  }

  ModelForecasts chosen() {
    return chosen;
  }

  /** The steps that have a value and an interval to hold it against. */
  int[] evaluated() {
    return IntStream.range(0, series.size()).filter(chosen::evaluated).toArray();
  }

  int[] outside() {
    return IntStream.range(0, series.size()).filter(chosen::outside).toArray();
  }

  List<ForecastAlarm> alarms() {
    return alarms;
  }

  ModelForecasts.ForecastAccuracy choosingScore(ModelForecasts track) {
    return track.score(choosing.from, choosing.to);
  }

  ModelForecasts.ForecastAccuracy reportedScore(ModelForecasts track) {
    return track.score(reported.from, reported.to);
  }

  /** A model's reported error over the baseline's; not finite if the baseline's is zero. */
  double againstBaseline(ModelForecasts track) {
    return reportedScore(track).mae() / reportedScore(tracks.get(0)).mae();
  }
}
