package dev.weir.bench.overload;

import java.util.Locale;
import java.util.Map;
import java.util.function.IntToDoubleFunction;

/** The picture in the docs, as SVG: one scenario over time, and each limiter's worst latency. */
final class OverloadPlot {
  private static final int LEFT = 60;
  private static final int WIDTH = 600;
  private static final int HEIGHT = 160;
  private static final int BAR_LEFT = 150;
  private static final int TICK_SECONDS = 40;

  /** The scale is logarithmic, from 1 to ten to this power. */
  private static final int DECADES = 3;

  private final StringBuilder svg = new StringBuilder();
  private final int seconds;

  private OverloadPlot(int seconds) {
    this.seconds = seconds;
  }

  static String draw(
      Scenario scenario, Map<String, SimulationScore> runs, Map<String, Double> worstMillis) {
    OverloadPlot plot = new OverloadPlot(scenario.seconds());
    plot.add("<svg xmlns='http://www.w3.org/2000/svg' width='820' height='640'");
    plot.add(" font-family='sans-serif' font-size='12'>");
    plot.add("<rect width='820' height='640' fill='white'/>");
    plot.axes(40, "Limit on calls in flight: 3× overload from 20 s, " + scenario.name());
    runs.forEach((name, run) -> plot.line(40, colour(name), second -> run.limit[second]));
    plot.line(40, "black' stroke-dasharray='4 3", second -> scenario.at(second).workers);
    plot.axes(270, "Added latency in the same run, ms");
    runs.forEach((name, run) -> plot.line(270, colour(name), at -> run.addedMillis(at, at + 1)));
    int y = 50;
    for (String name : runs.keySet()) {
      plot.text(LEFT + WIDTH + 15, y, "start", colour(name), name);
      y += 20;
    }
    plot.text(LEFT + WIDTH + 15, y, "start", "black", "- - - backend's workers");
    plot.bars(500, worstMillis);
    plot.add("</svg>");
    return plot.svg.toString();
  }

  private static String colour(String name) {
    return name.startsWith("Weir") ? "#0072b2" : name.startsWith("Vegas") ? "#009e73" : "#d55e00";
  }

  private void axes(int top, String title) {
    title(top, title);
    for (int decade = 0; decade <= DECADES; decade++) {
      double value = Math.pow(10, decade);
      add("<path d='M%d %.1fh%d' stroke='#ddd'/>", LEFT, height(top, value), WIDTH);
      text(LEFT - 6, height(top, value) + 4, "end", "#555", Long.toString(Math.round(value)));
    }
    for (int second = 0; second <= seconds; second += TICK_SECONDS) {
      text(across(second), top + HEIGHT + 18, "middle", "#555", second + " s");
    }
  }

  private void line(int top, String stroke, IntToDoubleFunction values) {
    StringBuilder points = new StringBuilder();
    for (int second = 0; second < seconds; second++) {
      double y = height(top, values.applyAsDouble(second));
      points.append(String.format(Locale.ROOT, "%.1f,%.1f ", across(second), y));
    }
    add("<polyline fill='none' stroke-width='1.6' stroke='%s' points='%s'/>", stroke, points);
  }

  private void bars(int top, Map<String, Double> millis) {
    title(top, "Added latency in each limiter's worst scenario");
    double most = millis.values().stream().reduce(1.0, Math::max);
    int y = top;
    for (Map.Entry<String, Double> each : millis.entrySet()) {
      double length = (LEFT + WIDTH - BAR_LEFT) * each.getValue() / most;
      String name = each.getKey();
      text(BAR_LEFT - 8, y + 13, "end", "black", name);
      add(
          "<rect x='%d' y='%d' width='%.1f' height='18' fill='%s'/>",
          BAR_LEFT, y, length, colour(name));
      String label = String.format(Locale.ROOT, "%,.0f ms", each.getValue());
      text(BAR_LEFT + length + 6, y + 13, "start", "black", label);
      y += 26;
    }
  }

  private double across(int second) {
    return LEFT + (double) WIDTH * second / seconds;
  }

  private static double height(int top, double value) {
    return top + HEIGHT * (1 - Math.min(1, Math.log10(Math.max(1, value)) / DECADES));
  }

  private void title(int top, String title) {
    add("<text x='%d' y='%d' font-size='14' font-weight='bold'>%s</text>", LEFT, top - 16, title);
  }

  private void text(double x, double y, String anchor, String fill, String text) {
    add("<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>%s</text>", x, y, anchor, fill, text);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
