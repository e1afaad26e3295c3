package dev.weir.log;

import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;

/**
 * Reads a line's time: {@code 29/Jan/2025:00:00:13 +0000} or ISO 8601. The formatter costs more
 * than all the rest of a line, so it is asked once for each minute.
 */
final class LogTimes {
  static final long UNREADABLE = -1;

  private static final int LAST_YEAR = 2099;
  private static final long END_MILLIS = 4_102_444_800_000L;

  /** In 2001. A smaller number is something other than a time. */
  private static final long FIRST_COUNTED_MILLIS = 1_000_000_000_000L;

  private static final int SECONDS_AT_COMMON = "29/Jan/2025:00:00:".length();
  private static final int SECONDS_AT_ISO = "2025-01-29T00:00:".length();
  private static final DateTimeFormatter MINUTE =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("[dd/MMM/uuuu:][uuuu-MM-dd['T'][ ]]HH:mm:[ ][XXX][XX]")
          .parseDefaulting(ChronoField.SECOND_OF_MINUTE, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private record CachedMinute(String before, String after, long epochMillis) {}

  /** Two, because lines that are out of order go to and fro across the turn of a minute. */
  private CachedMinute latest = new CachedMinute("", "", UNREADABLE);

  private CachedMinute previous = latest;

  /** As {@link #parse}, or from a count since the epoch, whose size tells its unit. */
  long parseAny(String text, int start, int end) {
    int digits = DecimalParser.digitsEnd(text, start, end) - start;
    if (digits == 2 || digits == 4) {
      return parse(text, start, end);
    }
    long millis = DecimalParser.scaled(text, start, end, digits <= 10 ? 3 : 13 - digits);
    // An exponent hid its size.
    while (digits == 1 && millis >= END_MILLIS * 100) {
      millis /= 1000;
    }
    return millis >= FIRST_COUNTED_MILLIS
            && millis < END_MILLIS
            && (digits <= 10 || digits % 3 == 1)
        ? millis
        : UNREADABLE;
  }

  /** Milliseconds since the epoch, or {@link #UNREADABLE}. */
  long parse(String text, int start, int end) {
    if (end - start < SECONDS_AT_COMMON + 2) {
      return UNREADABLE;
    }
    int seconds = start + (text.charAt(start + 2) == '/' ? SECONDS_AT_COMMON : SECONDS_AT_ISO);
    if (!isDigit(text, seconds) || !isDigit(text, seconds + 1) || text.charAt(seconds) > '5') {
      return UNREADABLE;
    }
    int millis = (text.charAt(seconds) - '0') * 10_000 + (text.charAt(seconds + 1) - '0') * 1000;
    int zone = seconds + 2;
    if (text.charAt(zone) == '.') {
      zone++;
      for (int scale = 100; zone < end && isDigit(text, zone); scale /= 10) {
        millis += (text.charAt(zone++) - '0') * scale;
      }
    }
    if (!spells(latest, text, start, zone, end)) {
      CachedMinute found =
          spells(previous, text, start, zone, end)
              ? previous
              : minute(text.substring(start, seconds), text.substring(zone, end));
      previous = latest;
      latest = found;
    }
    return latest.epochMillis == UNREADABLE ? UNREADABLE : latest.epochMillis + millis;
  }

  private static boolean spells(CachedMinute minute, String text, int start, int zone, int end) {
    return !minute.before.isEmpty()
        && minute.after.length() == end - zone
        && text.startsWith(minute.before, start)
        && text.startsWith(minute.after, zone);
  }

  private static CachedMinute minute(String before, String after) {
    try {
      OffsetDateTime time = OffsetDateTime.parse(before + after, MINUTE);
      boolean sane = time.toEpochSecond() >= 0 && time.getYear() <= LAST_YEAR;
      return new CachedMinute(before, after, sane ? time.toEpochSecond() * 1000 : UNREADABLE);
    } catch (DateTimeParseException e) {
      return new CachedMinute(before, after, UNREADABLE);
    }
  }

  private static boolean isDigit(String text, int at) {
    return text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }
}
