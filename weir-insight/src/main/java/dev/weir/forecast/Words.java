package dev.weir.forecast;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;

/** Figures as messages and reports give them. */
final class Words {
  private Words() {}

  /** Whole from 100 up, and to three digits below that. */
  static String number(double value) {
    if (Math.abs(value) >= 100) {
      return String.format(Locale.ROOT, "%,.0f", value);
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return Math.abs(value) < 1e-12 ? "0" : rounded.stripTrailingZeros().toPlainString();
  }

  static String count(int count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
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
