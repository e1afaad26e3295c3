package dev.weir.replay;

import dev.weir.chart.ChartColour;
import dev.weir.chart.TimeChart;
import dev.weir.replay.ReplayReport.BreakerRow;
import dev.weir.replay.ReplayReport.LimitRow;
import dev.weir.replay.ReplayReport.OpenPeriod;
import dev.weir.replay.ReplayTimeline.CountedOutcome;
import dev.weir.report.ReportValueFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Draws a {@link ReplayTimeline}. Each bucket is repeated over its width, so that it shows as a
 * bar.
 */
final class ReplayCharts {
  private static final int MOST_POINTS = 4 * ReplayTimeline.BUCKETS;
  private static final List<ChartColour> LINE_COLOURS =
      List.of(
          ChartColour.RED,
          ChartColour.BLUE,
          ChartColour.ORANGE,
          ChartColour.GREEN,
          ChartColour.PURPLE,
          ChartColour.GREY);

  private record LayerStyle(CountedOutcome kind, String label, ChartColour colour) {}

  private static final LayerStyle FAILED =
      new LayerStyle(CountedOutcome.FAILED, "failed", ChartColour.GREY);
  private static final LayerStyle UNAVAILABLE =
      new LayerStyle(CountedOutcome.BREAKER_OPEN, "refused by a breaker", ChartColour.ORANGE);
  private static final List<LayerStyle> REQUESTS =
      List.of(
          new LayerStyle(CountedOutcome.PASSED, "allowed", ChartColour.BLUE),
          FAILED,
          new LayerStyle(
              CountedOutcome.SHADOWED, "refused only in shadow mode", ChartColour.PURPLE),
          new LayerStyle(CountedOutcome.OVER_LIMIT, "refused by a limit", ChartColour.RED),
          UNAVAILABLE,
          new LayerStyle(CountedOutcome.UNROUTED, "unrouted", ChartColour.GREEN));

  private final ReplayTimeline history;

  /** Points to a bucket. It divides a second, and so every bucket's length. */
  private final int width;

  ReplayCharts(ReplayTimeline history) {
    this.history = history;
    this.width =
        IntStream.of(500, 200, 100, 50, 20, 10, 8, 5)
            .filter(points -> points * history.size() <= MOST_POINTS)
            .findFirst()
            .orElse(4);
  }

  /** What became of a route's requests. */
  TimeChart requests(String title, String route) {
    TimeChart chart = chart(title);
    stack(chart, route, REQUESTS);
    return chart;
  }

  /** Stacks those of the layers that have any requests, and gives each bucket's height. */
  private double[] stack(TimeChart chart, String route, List<LayerStyle> layers) {
    double[] heights = new double[history.size()];
    for (LayerStyle layer : layers) {
      double[] counts = history.counts(layer.kind, route);
      if (Arrays.stream(counts).sum() > 0) {
        chart.stack(layer.label, layer.colour, widened(counts));
        Arrays.setAll(heights, i -> heights[i] + counts[i]);
      }
    }
    return heights;
  }

  /** Its route's failures and its refusals, with a dot above each bucket where a spell began. */
  TimeChart breaker(BreakerRow breaker) {
    TimeChart chart = chart("Breaker of " + breaker.route());
    double[] heights = stack(chart, breaker.route(), List.of(FAILED, UNAVAILABLE));
    double[] marks = new double[heights.length * width];
    Arrays.fill(marks, Double.NaN);
    double lift = Arrays.stream(heights).reduce(1, Math::max) / 25;
    for (OpenPeriod spell : breaker.firstSpells()) {
      int bucket = Math.min(history.bucket(spell.from().toEpochMilli()), heights.length - 1);
      marks[bucket * width + width / 2] = heights[bucket] + lift;
    }
    return chart.marks("opened", ChartColour.RED, marks);
  }

  /** A line for each of the first few limits. */
  TimeChart refusals(List<LimitRow> limits) {
    TimeChart chart = chart("Refusals");
    for (int i = 0; i < Math.min(limits.size(), LINE_COLOURS.size()); i++) {
      LimitRow limit = limits.get(i);
      chart.line(
          limit.name() + (limit.shadow() ? " (shadow)" : ""),
          LINE_COLOURS.get(i),
          widened(history.counts(CountedOutcome.LIMIT_REFUSED, limit.name())));
    }
    return chart;
  }

  TimeChart changes(String before, String after) {
    double[] gained = widened(history.counts(CountedOutcome.GAINED, ReplayTimeline.ALL));
    double[] lost = widened(history.counts(CountedOutcome.LOST, ReplayTimeline.ALL));
    return chart("Requests that change")
        .stack("gained: only " + after + " allows", ChartColour.GREEN, gained)
        .stack("lost: only " + before + " allows", ChartColour.RED, lost);
  }

  private TimeChart chart(String title) {
    return new TimeChart(
        title + ", per " + step(), history.startMillis(), history.stepMillis() / width);
  }

  private String step() {
    long seconds = history.stepMillis() / 1000;
    String length =
        seconds < 60
            ? ReportValueFormatter.count(seconds, "second")
            : seconds < 3600
                ? ReportValueFormatter.count(seconds / 60, "minute")
                : seconds < 86_400
                    ? ReportValueFormatter.count(seconds / 3600, "hour")
                    : ReportValueFormatter.count(seconds / 86_400, "day");
    return length.replaceFirst("^1 ", "");
  }

  private double[] widened(double[] counts) {
    return IntStream.range(0, counts.length * width).mapToDouble(i -> counts[i / width]).toArray();
  }
}
