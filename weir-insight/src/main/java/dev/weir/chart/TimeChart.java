package dev.weir.chart;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/**
 * A chart of values at regular times, labelled in UTC. Layers are drawn in the order given, and NaN
 * leaves a gap. Where many values share a column of the picture, the column shows their extremes:
 * no spike is lost, and the file's size does not grow with the series.
 */
public final class TimeChart {
  private enum LayerKind {
    LINE("―"),
    BAND("▒"),
    STACK("■"),
    MARKS("●");

    private final String symbol;

    LayerKind(String symbol) {
      this.symbol = symbol;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
  private record ChartLayer(
      LayerKind kind, String label, ChartColour colour, double[] low, double[] high) {}

  private final String title;
  private final long startMillis;
  private final long stepMillis;
  private final List<ChartLayer> layers = new ArrayList<>();
  private double[] stacked = {};

  /** Value {@code i} of every layer is at {@code startMillis + i * stepMillis}. */
  public TimeChart(String title, long startMillis, long stepMillis) {
    this.title = title;
    this.startMillis = startMillis;
    this.stepMillis = stepMillis;
  }

  public TimeChart line(String label, ChartColour colour, double[] values) {
    return add(LayerKind.LINE, label, colour, values, values);
  }

  public TimeChart band(String label, ChartColour colour, double[] low, double[] high) {
    return add(LayerKind.BAND, label, colour, low, high);
  }

  /** An area on top of those stacked before it. NaN counts as zero. */
  public TimeChart stack(String label, ChartColour colour, double[] values) {
    double[] below = Arrays.copyOf(stacked, Math.max(stacked.length, values.length));
    stacked = below.clone();
    for (int i = 0; i < values.length; i++) {
      stacked[i] += Double.isFinite(values[i]) ? values[i] : 0;
    }
    return add(LayerKind.STACK, label, colour, below, stacked);
  }

  /** A dot at each value that is not NaN. */
  public TimeChart marks(String label, ChartColour colour, double[] values) {
    return add(LayerKind.MARKS, label, colour, values, values);
  }

  private TimeChart add(
      LayerKind kind, String label, ChartColour colour, double[] low, double[] high) {
    layers.add(new ChartLayer(kind, label, colour, low.clone(), high.clone()));
    return this;
  }

  String toHtml() {
    int points = 0;
    DoubleSummaryStatistics all = new DoubleSummaryStatistics();
    for (ChartLayer layer : layers) {
      points = Math.max(points, layer.high.length);
      all.combine(range(layer.low, 0, layer.low.length));
      all.combine(range(layer.high, 0, layer.high.length));
    }
    ChartAxes axes =
        new ChartAxes(startMillis, (points - 1) * stepMillis, all.getMin(), all.getMax());
    int perColumn = Math.max(1, (points + ChartAxes.COLUMNS - 1) / ChartAxes.COLUMNS);
    StringBuilder legend = new StringBuilder();
    StringBuilder paths = new StringBuilder();
    for (ChartLayer layer : layers) {
      String colour = layer.colour.cssClass();
      legend.append(
          " <span class=\"%s\">%s %s</span>"
              .formatted(colour, layer.kind.symbol, HtmlPage.escape(layer.label)));
      String path =
          layer.kind == LayerKind.LINE || layer.kind == LayerKind.MARKS
              ? stroke(layer, axes, perColumn)
              : area(layer, axes, perColumn);
      paths.append(
          "<path class=\"%s %s\" d=\"%s\"/>\n"
              .formatted(layer.kind.name().toLowerCase(Locale.ROOT), colour, path));
    }
    String name = HtmlPage.escape(title);
    return """
        <figure><figcaption><b>%s</b>%s</figcaption>
        <svg viewBox="0 0 %s %s" role="img" aria-label="%s">
        %s%s</svg></figure>
        """
        .formatted(name, legend, ChartAxes.WIDTH, ChartAxes.HEIGHT, name, axes.grid(), paths);
  }

  /** A stroke of no length is drawn as a dot, so a value between two gaps is still seen. */
  private String stroke(ChartLayer layer, ChartAxes axes, int perColumn) {
    StringBuilder path = new StringBuilder();
    boolean joined = false;
    for (int i = 0; i < layer.high.length; i += perColumn) {
      DoubleSummaryStatistics column = range(layer.high, i, i + perColumn);
      if (column.getCount() == 0) {
        joined = false;
        continue;
      }
      for (double value : Arrays.stream(extremes(column)).distinct().toArray()) {
        String point = axes.point((double) i * stepMillis, value);
        path.append(joined ? "L" + point : "M" + point + "h0");
        joined = layer.kind == LayerKind.LINE;
      }
    }
    return path.toString();
  }

  private static double[] extremes(DoubleSummaryStatistics column) {
    return new double[] {column.getMin(), column.getMax()};
  }

  private String area(ChartLayer layer, ChartAxes axes, int perColumn) {
    StringBuilder path = new StringBuilder();
    Deque<String> outline = new ArrayDeque<>();
    // One column past the end, which is empty and so closes the last outline.
    for (int i = 0; i < layer.high.length + perColumn; i += perColumn) {
      DoubleSummaryStatistics low = range(layer.low, i, i + perColumn);
      DoubleSummaryStatistics high = range(layer.high, i, i + perColumn);
      if (low.getCount() > 0 && high.getCount() > 0) {
        double floor = layer.kind == LayerKind.STACK ? low.getMax() : low.getMin();
        outline.addFirst(axes.point((double) i * stepMillis, floor));
        outline.addLast(axes.point((double) i * stepMillis, high.getMax()));
      } else if (!outline.isEmpty()) {
        path.append('M').append(String.join(" ", outline)).append('Z');
        outline.clear();
      }
    }
    return path.toString();
  }

  private static DoubleSummaryStatistics range(double[] values, int from, int to) {
    return Arrays.stream(values, Math.min(from, values.length), Math.min(to, values.length))
        .filter(Double::isFinite)
        .summaryStatistics();
  }
}
