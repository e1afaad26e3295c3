package dev.weir.replay;

import dev.weir.chart.Colour;
import dev.weir.chart.TimeChart;
import dev.weir.replay.History.Kind;
import dev.weir.replay.Report.BreakerRow;
import dev.weir.replay.Report.LimitRow;
import dev.weir.replay.Report.Spell;
import dev.weir.report.Words;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Draws a {@link History}. Each bucket is repeated over its width, so that it shows as a bar. */
final class Charts {
  private static final int MOST_POINTS = 4 * History.BUCKETS;
  private static final List<Colour> LINE_COLOURS =
      List.of(Colour.RED, Colour.BLUE, Colour.ORANGE, Colour.GREEN, Colour.PURPLE, Colour.GREY);

  private record Layer(Kind kind, String label, Colour colour) {}

  private static final Layer FAILED = new Layer(Kind.FAILED, "failed", Colour.GREY);
  private static final Layer TURNED_AWAY =
      new Layer(Kind.BREAKER_OPEN, "refused by a breaker", Colour.ORANGE);
  private static final List<Layer> REQUESTS =
      List.of(
          new Layer(Kind.PASSED, "allowed", Colour.BLUE),
          FAILED,
          new Layer(Kind.SHADOWED, "refused only in shadow", Colour.PURPLE),
          new Layer(Kind.OVER_LIMIT, "refused by a limit", Colour.RED),
          TURNED_AWAY,
          new Layer(Kind.UNROUTED, "unrouted", Colour.GREEN));

  private final History history;

  /** Points to a bucket. It divides a second, and so every bucket's length. */
  private final int width;

  Charts(History history) {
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
  private double[] stack(TimeChart chart, String route, List<Layer> layers) {
    double[] heights = new double[history.size()];
    for (Layer layer : layers) {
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
    double[] heights = stack(chart, breaker.route(), List.of(FAILED, TURNED_AWAY));
    double[] marks = new double[heights.length * width];
    Arrays.fill(marks, Double.NaN);
    double lift = Arrays.stream(heights).reduce(1, Math::max) / 25;
    for (Spell spell : breaker.firstSpells()) {
      int bucket = Math.min(history.bucket(spell.from().toEpochMilli()), heights.length - 1);
      marks[bucket * width + width / 2] = heights[bucket] + lift;
    }
    return chart.marks("opened", Colour.RED, marks);
  }

  /** A line for each of the first few limits. */
  TimeChart refusals(List<LimitRow> limits) {
    TimeChart chart = chart("Refusals");
    for (int i = 0; i < Math.min(limits.size(), LINE_COLOURS.size()); i++) {
      LimitRow limit = limits.get(i);
      chart.line(
          limit.name() + (limit.shadow() ? " (shadow)" : ""),
          LINE_COLOURS.get(i),
          widened(history.counts(Kind.LIMIT_REFUSED, limit.name())));
    }
    return chart;
  }

  TimeChart changes(String before, String after) {
    double[] gained = widened(history.counts(Kind.GAINED, History.ALL));
    double[] lost = widened(history.counts(Kind.LOST, History.ALL));
    return chart("Requests that change")
        .stack("gained: only " + after + " allows", Colour.GREEN, gained)
        .stack("lost: only " + before + " allows", Colour.RED, lost);
  }

  private TimeChart chart(String title) {
    return new TimeChart(
        title + ", per " + step(), history.startMillis(), history.stepMillis() / width);
  }

  private String step() {
    long seconds = history.stepMillis() / 1000;
    String length =
        seconds < 60
            ? Words.count(seconds, "second")
            : seconds < 3600
                ? Words.count(seconds / 60, "minute")
                : seconds < 86_400
                    ? Words.count(seconds / 3600, "hour")
                    : Words.count(seconds / 86_400, "day");
    return length.replaceFirst("^1 ", "");
  }

  private double[] widened(double[] counts) {
    return IntStream.range(0, counts.length * width).mapToDouble(i -> counts[i / width]).toArray();
  }
}
