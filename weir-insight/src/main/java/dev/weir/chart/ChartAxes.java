package dev.weir.chart;

import java.math.BigDecimal;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.stream.LongStream;

/** Where times and values fall in a chart's picture, and the grid that shows it. */
final class ChartAxes {
  static final int WIDTH = 960;
  static final int HEIGHT = 280;
  private static final int LEFT = 76;
  private static final int RIGHT = WIDTH - 40;
  private static final int TOP = 10;
  private static final int BOTTOM = HEIGHT - 26;
  static final int COLUMNS = RIGHT - LEFT;

  private static final int MOST_TIMES = 8;
  private static final long MINUTE = 60_000;
  private static final long DAY = 1440 * MINUTE;
  private static final long[] ROUND_SECONDS = {
    1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 172_800
  };

  private final long startMillis;
  private final long spanMillis;
  private final double tick;
  private final long lowestTick;
  private final long highestTick;

  /** The values' axis always includes zero. */
  ChartAxes(long startMillis, long spanMillis, double least, double most) {
    this.startMillis = startMillis;
    this.spanMillis = Math.max(1, spanMillis);
    double range = Math.max(most, 0) - Math.min(least, 0);
    tick = range == 0 ? 1 : roundUp(range / 5);
    lowestTick = (long) Math.floor(Math.min(least, 0) / tick);
    highestTick = Math.max(lowestTick + 1, (long) Math.ceil(Math.max(most, 0) / tick));
  }

  private static double roundUp(double value) {
    double power = StrictMath.pow(10, Math.floor(StrictMath.log10(value)));
    double digit = value / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
  }

  /** A point of an SVG path. */
  String point(double millisFromStart, double value) {
    return x(millisFromStart) + "," + y(value);
  }

  private double x(double millisFromStart) {
    return tenths(LEFT + COLUMNS * millisFromStart / spanMillis);
  }

  private double y(double value) {
    return tenths(
        BOTTOM - (BOTTOM - TOP) * (value / tick - lowestTick) / (highestTick - lowestTick));
  }

  private static double tenths(double value) {
    return Math.round(value * 10) / 10.0;
  }

  String grid() {
    StringBuilder svg = new StringBuilder();
    DecimalFormat numbers =
        new DecimalFormat(
            tick >= 1e8 || tick < 1e-6 ? "0.#E0" : "#,##0.######",
            DecimalFormatSymbols.getInstance(Locale.ROOT));
    for (long i = lowestTick; i <= highestTick; i++) {
      double y = y(i * tick);
      svg.append("<path class=\"grid\" d=\"M%s,%sH%s\"/>".formatted(LEFT, y, RIGHT));
      svg.append(label(LEFT - 6, y + 4, "end", numbers.format(BigDecimal.valueOf(i * tick))));
    }
    long every =
        LongStream.of(ROUND_SECONDS)
            .map(seconds -> seconds * 1000)
            .filter(millis -> spanMillis / millis < MOST_TIMES)
            .findFirst()
            .orElse((spanMillis / (7 * DAY * MOST_TIMES) + 1) * 7 * DAY);
    String pattern = every >= DAY ? "uuuu-MM-dd" : every >= MINUTE ? "MMM d HH:mm" : "HH:mm:ss";
    DateTimeFormatter times =
        DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).withZone(ZoneOffset.UTC);
    for (long at = Math.floorMod(-startMillis, every); at <= spanMillis; at += every) {
      svg.append(
          "<path class=\"grid\" d=\"M%s,%sV%s\"/>".formatted(x((double) at), TOP, BOTTOM + 4));
      String time = times.format(Instant.ofEpochMilli(startMillis + at));
      svg.append(label(x((double) at), HEIGHT - 8, "middle", time));
    }
    return svg.toString();
  }

  private static String label(double x, double y, String anchor, String text) {
    return "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s</text>\n"
        .formatted(x, tenths(y), anchor, text);
  }
}
