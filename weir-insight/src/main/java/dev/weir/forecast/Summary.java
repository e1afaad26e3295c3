package dev.weir.forecast;

import dev.weir.report.Table;
import dev.weir.report.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The sentences and tables of a back-test, which its text and its page share. */
final class Summary {
  private static final int MOST_FORECAST_ROWS = 12;
  private static final int MOST_ALARM_ROWS = 20;

  record Section(String title, String lead, Table table) {}

  private final Backtest test;
  private final Series series;

  Summary(Backtest test) {
    this.test = test;
    series = test.series();
  }

  String extent() {
    int gaps = series.size() - series.known();
    return "%s, one every %s, from %s to %s UTC%s."
        .formatted(
            Words.count(series.known(), "value"),
            Figures.duration(series.stepMillis()),
            time(0),
            time(series.size() - 1),
            gaps == 0 ? "" : ", with " + Figures.number(gaps) + " missing");
  }

  String horizon() {
    return Figures.duration(test.horizon() * series.stepMillis());
  }

  Section models() {
    List<List<String>> rows = new ArrayList<>();
    for (Track track : test.tracks()) {
      Track.Score score = test.reportedScore(track);
      double ratio = test.againstBaseline(track);
      rows.add(
          List.of(
              track.model().label() + (track.equals(test.chosen()) ? " (chosen)" : ""),
              track.description(),
              Figures.number(test.choosingScore(track).mae()),
              Figures.number(score.mae()),
              Double.isFinite(ratio) ? Words.format("%.2fx", ratio) : "-",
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
    return new Section(
        "Back-test",
        lead,
        new Table(
            List.of("Model", "using", "earlier", "reported", "of naive", "in interval"), rows, 2));
  }

  Section forecast() {
    int every = (test.horizon() + MOST_FORECAST_ROWS - 1) / MOST_FORECAST_ROWS;
    List<List<String>> rows =
        IntStream.rangeClosed(1, test.horizon())
            .filter(lead -> (test.horizon() - lead) % every == 0)
            .map(lead -> series.size() - 1 + lead)
            .mapToObj(this::forecastRow)
            .toList();
    return new Section(
        "Forecast",
        "By %s, with a 95%% interval.".formatted(test.chosen().model().label()),
        new Table(List.of("Time", "expected", "low", "high"), rows, 1));
  }

  private List<String> forecastRow(int step) {
    Estimate estimate = test.chosen().at(step);
    return List.of(
        time(step),
        Figures.number(estimate.expected()),
        Figures.number(estimate.low()),
        Figures.number(estimate.high()));
  }

  Section alarms() {
    List<Alarm> alarms = test.alarms();
    List<List<String>> rows =
        alarms.stream()
            .sorted(Comparator.comparingDouble(Alarm::reach).reversed())
            .limit(MOST_ALARM_ROWS)
            .sorted(Comparator.comparingInt(Alarm::first))
            .map(this::alarmRow)
            .toList();
    int[] judged = test.judged();
    String lead =
        judged.length == 0
            ? "The series is too short to tell which points are unusual."
            : "Outside the interval: %s of %s since %s.\nFar outside, or for long: %s.%s"
                .formatted(
                    Figures.number(test.outside().length),
                    Words.count(judged.length, "point"),
                    time(judged[0]),
                    Words.count(alarms.size(), "alarm"),
                    rows.size() < alarms.size()
                        ? " The %s worst are here, and --json has all.".formatted(rows.size())
                        : "");
    return new Section(
        "Alarms",
        lead,
        new Table(List.of("From", "for", "worst at", "was", "value", "expected"), rows, 4));
  }

  private List<String> alarmRow(Alarm alarm) {
    double value = series.value(alarm.worst());
    double expected = test.chosen().at(alarm.worst()).expected();
    return List.of(
        time(alarm.first()),
        Figures.duration((alarm.last() - alarm.first() + 1) * series.stepMillis()),
        time(alarm.worst()),
        value > expected ? "high" : "low",
        Figures.number(value),
        Figures.number(expected));
  }

  private String time(int step) {
    return Figures.time(series.millisAt(step));
  }

  private static String share(double share) {
    return Double.isNaN(share) ? "-" : Words.format("%.1f%%", 100 * share);
  }
}
