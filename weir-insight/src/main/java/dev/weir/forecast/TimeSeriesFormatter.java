package dev.weir.forecast;

import dev.weir.report.ReportValueFormatter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** A series' values, times and steps as messages and reports give them. */
final class TimeSeriesFormatter {
  private TimeSeriesFormatter() {}

  /** Whole from 100 up, and to three digits below that. */
  static String number(double value) {
    if (Math.abs(value) >= 100) {
      return ReportValueFormatter.format("%,.0f", value);
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return Math.abs(value) < 1e-12 ? "0" : rounded.stripTrailingZeros().toPlainString();
  }

  /** In UTC, with seconds only if there are any. */
  static String time(long millis) {
    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
    return time.toLocalDate() + " " + time.toLocalTime();
  }

  /** As a policy writes it, such as 1h30m. */
  static String duration(long millis) {
    Duration time = Duration.ofMillis(millis);
    return part(time.toDays(), "d")
        + part(time.toHoursPart(), "h")
        + part(time.toMinutesPart(), "m")
        + part(time.toSecondsPart(), "s")
        + part(time.toMillisPart(), "ms");
  }

  private static String part(long count, String unit) {
    return count == 0 ? "" : count + unit;
  }
}
