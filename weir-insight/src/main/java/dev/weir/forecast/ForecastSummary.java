package dev.weir.forecast;

import dev.weir.report.ReportTable;
import dev.weir.report.ReportValueFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The sentences and tables of a back-test, which its text and its page share. */
final class ForecastSummary {
  private static final int MOST_FORECAST_ROWS = 12;
  private static final int MOST_ALARM_ROWS = 20;

  record SummarySection(String title, String lead, ReportTable table) {}

  private final Backtest test;
  private final TimeSeries series;

  ForecastSummary(Backtest test) {
    this.test = test;
    series = test.series();
  }

  String extent() {
    int gaps = series.size() - series.known();
    return "%s, one every %s, from %s to %s UTC%s."
        .formatted(
            ReportValueFormatter.count(series.known(), "value"),
            TimeSeriesFormatter.duration(series.stepMillis()),
            time(0),
            time(series.size() - 1),
            gaps == 0 ? "" : ", with " + TimeSeriesFormatter.number(gaps) + " missing");
  }

  String horizon() {
    return TimeSeriesFormatter.duration(test.horizon() * series.stepMillis());
  }

  SummarySection models() {
    List<List<String>> rows = new ArrayList<>();
    for (ModelForecasts track : test.tracks()) {
      ModelForecasts.ForecastAccuracy score = test.reportedScore(track);
      double ratio = test.againstBaseline(track);
      rows.add(
          List.of(
              track.model().label() + (track.equals(test.chosen()) ? " (chosen)" : ""),
              track.description(),
              TimeSeriesFormatter.number(test.choosingScore(track).mae()),
              TimeSeriesFormatter.number(score.mae()),
              Double.isFinite(ratio) ? ReportValueFormatter.format("%.2fx", ratio) : "-",
              share(score.coverage())));
    }
    String lead =
        "Mean absolute error %s ahead. The model is chosen on %s to %s,\nand reported on %s to %s."
            .formatted(
                horizon(),
                time(test.choosing().from()),
                time(test.choosing().to() - 1),
                time(test.reported().from()),
                time(test.reported().to() - 1));
    return new SummarySection(
        "Back-test",
        lead,
        new ReportTable(
            List.of("Model", "using", "earlier", "reported", "of naive", "in interval"), rows, 2));
  }

  SummarySection forecast() {
    int every = (test.horizon() + MOST_FORECAST_ROWS - 1) / MOST_FORECAST_ROWS;
    List<List<String>> rows =
        IntStream.rangeClosed(1, test.horizon())
            .filter(lead -> (test.horizon() - lead) % every == 0)
            .map(lead -> series.size() - 1 + lead)
            .mapToObj(this::forecastRow)
            .toList();
    return new SummarySection(
        "Forecast",
        "By %s, with a 95%% interval.".formatted(test.chosen().model().label()),
        new ReportTable(List.of("Time", "expected", "low", "high"), rows, 1));
  }

  private List<String> forecastRow(int step) {
    ForecastEstimate estimate = test.chosen().at(step);
    return List.of(
        time(step),
        TimeSeriesFormatter.number(estimate.expected()),
        TimeSeriesFormatter.number(estimate.low()),
        TimeSeriesFormatter.number(estimate.high()));
  }

  SummarySection alarms() {
    List<ForecastAlarm> alarms = test.alarms();
    List<List<String>> rows =
        alarms.stream()
            .sorted(Comparator.comparingDouble(ForecastAlarm::reach).reversed())
            .limit(MOST_ALARM_ROWS)
            .sorted(Comparator.comparingInt(ForecastAlarm::first))
            .map(this::alarmRow)
            .toList();
    int[] evaluated = test.evaluated();
    String lead =
        evaluated.length == 0
            ? "The series is too short to tell which points are unusual."
            : "Outside the interval: %s of %s since %s.\nFar outside, or for long: %s.%s"
                .formatted(
                    TimeSeriesFormatter.number(test.outside().length),
                    ReportValueFormatter.count(evaluated.length, "point"),
                    time(evaluated[0]),
                    ReportValueFormatter.count(alarms.size(), "alarm"),
                    rows.size() < alarms.size()
                        ? " The %s worst are here, and --json has all.".formatted(rows.size())
                        : "");
    return new SummarySection(
        "Alarms",
        lead,
        new ReportTable(List.of("From", "for", "worst at", "was", "value", "expected"), rows, 4));
  }

  private List<String> alarmRow(ForecastAlarm alarm) {
    double value = series.value(alarm.worst());
    double expected = test.chosen().at(alarm.worst()).expected();
    return List.of(
        time(alarm.first()),
        TimeSeriesFormatter.duration((alarm.last() - alarm.first() + 1) * series.stepMillis()),
        time(alarm.worst()),
        value > expected ? "high" : "low",
        TimeSeriesFormatter.number(value),
        TimeSeriesFormatter.number(expected));
  }

  private String time(int step) {
    return TimeSeriesFormatter.time(series.millisAt(step));
  }

  private static String share(double share) {
    return Double.isNaN(share) ? "-" : ReportValueFormatter.format("%.1f%%", 100 * share);
  }
}
