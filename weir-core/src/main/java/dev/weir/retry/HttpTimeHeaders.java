package dev.weir.retry;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the times that an HTTP response names. Any text is safe, and no wait is over ten years. */
public final class HttpTimeHeaders {
  /** What an absent or unreadable value gives. */
  public static final long NONE = -1;

  private static final double MAX_NANOS = 3650 * 86_400e9;

  /** Some servers send a fraction, although HTTP has none. */
  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,20}(\\.[0-9]{1,20})?");

  private static final Pattern WEEKDAY = Pattern.compile("^[A-Za-z]{3,9},? ");

  /** HTTP's three forms, after the weekday. */
  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("[d MMM uuuu HH:mm:ss][d-MMM-uu HH:mm:ss][MMM [ ]d HH:mm:ss uuuu]")
          .appendPattern("[' GMT'][' UTC'][' +0000']")
          .toFormatter(Locale.US);

  private HttpTimeHeaders() {}

  /**
   * The wait that a {@code Retry-After} asks for, in seconds or as a date.
   *
   * @param date the response's {@code Date}, which takes any difference between the two clocks out
   * @param epochMillis the time here, for a response without one
   */
  public static long retryAfterNanos(
      @Nullable String text, @Nullable String date, long epochMillis) {
    long wait = nanos(text, TimeUnit.SECONDS);
    long until = wait == NONE ? epochMillis(text) : NONE;
    if (until == NONE) {
      return wait;
    }
    long sent = epochMillis(date);
    return millisToNanos((double) (until - (sent == NONE ? epochMillis : sent)));
  }

  /**
   * The wait until a rate limit's {@code Reset}. Servers send seconds from now, or epoch seconds or
   * milliseconds, which only their size tells apart.
   */
  public static long resetNanos(@Nullable String text, @Nullable String date, long epochMillis) {
    double value = number(text);
    if (value < 1e9) {
      return value < 0 ? NONE : millisToNanos(value * 1000);
    }
    // A Date names a whole second. The time here is finer, as far as it agrees.
    long sent = epochMillis(date);
    long now = sent == NONE ? epochMillis : Math.max(sent, Math.min(epochMillis, sent + 999));
    return millisToNanos((value < 1e12 ? value * 1000 : value) - (double) now);
  }

  /** A plain number of this unit. */
  public static long nanos(@Nullable String text, TimeUnit unit) {
    double value = number(text);
    return value < 0 ? NONE : (long) Math.min(value * (double) unit.toNanos(1), MAX_NANOS);
  }

  private static double number(@Nullable String text) {
    return text != null && NUMBER.matcher(text).matches() ? Double.parseDouble(text) : -1;
  }

  private static long millisToNanos(double millis) {
    return (long) Math.max(0, Math.min(millis * 1e6, MAX_NANOS));
  }

  private static long epochMillis(@Nullable String date) {
    if (date == null) {
      return NONE;
    }
    try {
      LocalDateTime time = LocalDateTime.parse(WEEKDAY.matcher(date).replaceFirst(""), DATE);
      return TimeUnit.SECONDS.toMillis(Math.max(0, time.toEpochSecond(ZoneOffset.UTC)));
    } catch (DateTimeParseException e) {
      return NONE;
    }
  }
}
