package dev.weir.forecast;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a column of times. Whether days or months come first is settled for the whole column. */
final class CsvTimeColumn {
  /** Seconds, milliseconds, microseconds or nanoseconds, from 1973 to 2286. */
  private static final Pattern EPOCH =
      Pattern.compile("(\\d{9,10})((?:\\d{3}){0,3})(?:[.,](\\d{1,9}))?");

  private static final Pattern CALENDAR =
      Pattern.compile(
          """
          (?:[a-z]{3,9},?\\s)??
          (?<first>\\d{1,4}|[a-z]{3,9}) (?<mark>[-/.\\s])\\s?
          (?<second>\\d{1,2}|[a-z]{3,9}) (?:[-/.,]\\s?|\\s)
          (?<third>\\d{1,4})
          (?: (?:T|,?\\s+|[:_]) (?<hour>\\d{1,2}) [:.] (?<minute>\\d\\d)
              (?:[:.] (?<seconds>\\d\\d) (?:[.,] (?<fraction>\\d{1,9}))? )?
              (?:\\s? (?<half>[ap])m)?
              \\s? (?<offset>Z|(?:UTC|GMT)?[-+]\\d\\d(?::?\\d\\d)?|UTC|GMT)?
              (?:\\[[\\w/+-]+]|(?<=\\d)\\s[a-z]{3,4}(?<=[-+]\\d{4}\\s[a-z]{3,4}))? )?
          """,
          Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);

  private static final List<String> MONTHS =
      List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");

  private final ZoneId zone;
  private final boolean dayFirst;
  private final boolean newestFirst;
  private final Set<ZonedDateTime> seenWhenClocksWentBack = new HashSet<>();

  private CsvTimeColumn(ZoneId zone, boolean dayFirst, boolean newestFirst) {
    this.zone = zone;
    this.dayFirst = dayFirst;
    this.newestFirst = newestFirst;
  }

  static boolean looksLikeTime(String text) {
    return EPOCH.matcher(text).matches() || CALENDAR.matcher(text).matches();
  }

  /** Where a date has its time of day in the next field, the first takes both. */
  static List<String> withClockJoined(List<String> fields) {
    for (int i = 1; i < fields.size(); i++) {
      if (fields.get(i).indexOf(':') > 0) {
        String joined = fields.get(i - 1) + " " + fields.get(i);
        if (CALENDAR.matcher(joined).matches()) {
          List<String> changed = new ArrayList<>(fields);
          changed.set(i - 1, joined);
          changed.set(i, "");
          return changed;
        }
      }
    }
    return fields;
  }

  static SeriesException notATime(CsvCell cell) {
    return cell.problem(
        "is not a time. Write 2024-01-31 14:05:00, with Z or an offset if it has one, or seconds since 1970.");
  }

  /** Milliseconds from the epoch. Times that name no offset are in {@code zone}. */
  static long[] read(List<CsvCell> cells, ZoneId zone) throws SeriesException {
    boolean dayFirst = dayFirst(cells);
    CsvTimeColumn probe = new CsvTimeColumn(zone, dayFirst, false);
    boolean newestFirst = probe.millis(cells.get(0)) > probe.millis(cells.get(cells.size() - 1));
    CsvTimeColumn column = new CsvTimeColumn(zone, dayFirst, newestFirst);
    long[] times = new long[cells.size()];
    for (int i = 0; i < times.length; i++) {
      times[i] = column.millis(cells.get(i));
    }
    return times;
  }

  private static boolean dayFirst(List<CsvCell> cells) throws SeriesException {
    CsvCell doubtful = null;
    for (CsvCell cell : cells) {
      Matcher date = CALENDAR.matcher(cell.text());
      if (date.matches()
          && isDayOrMonth(date.group("first"))
          && isDayOrMonth(date.group("second"))) {
        int first = Integer.parseInt(date.group("first"));
        int second = Integer.parseInt(date.group("second"));
        if (first > 12 || second > 12 || date.group("mark").equals(".")) {
          return second <= 12;
        }
        doubtful = doubtful == null && first != second ? cell : doubtful;
      }
    }
    if (doubtful != null) {
      throw doubtful.problem(
          "may have the day or the month first, and no row settles it. Write dates as 2024-01-31.");
    }
    return true;
  }

  private static boolean isDayOrMonth(String part) {
    return part.length() <= 2 && Character.isDigit(part.charAt(0));
  }

  private long millis(CsvCell cell) throws SeriesException {
    Matcher epoch = EPOCH.matcher(cell.text());
    if (epoch.matches()) {
      String fraction = epoch.group(2) + Objects.requireNonNullElse(epoch.group(3), "");
      return new BigDecimal(epoch.group(1) + "." + fraction).movePointRight(3).longValue();
    }
    Matcher time = CALENDAR.matcher(cell.text());
    if (!time.matches()) {
      throw notATime(cell);
    }
    try {
      String offset = time.group("offset");
      if (offset == null) {
        return inZone(local(time)).toInstant().toEpochMilli();
      }
      String digits = offset.replaceAll("[A-Za-z]", "");
      return local(time).toInstant(ZoneOffset.of(digits.isEmpty() ? "Z" : digits)).toEpochMilli();
    } catch (DateTimeException | NumberFormatException e) {
      throw cell.problem("is not a date and time that exists.");
    }
  }

  /** An hour happens twice when clocks go back, and the order of the rows says which is meant. */
  private ZonedDateTime inZone(LocalDateTime local) {
    ZonedDateTime earlier = local.atZone(zone);
    ZonedDateTime later = earlier.withLaterOffsetAtOverlap();
    return earlier.equals(later) || seenWhenClocksWentBack.add(earlier) != newestFirst
        ? earlier
        : later;
  }

  private LocalDateTime local(Matcher time) {
    String first = time.group("first");
    String second = time.group("second");
    boolean yearFirst = first.length() == 4 && Character.isDigit(first.charAt(0));
    boolean monthSecond = yearFirst || (isDayOrMonth(first) && (dayFirst || !isDayOrMonth(second)));
    String year = yearFirst ? first : time.group("third");
    String day = yearFirst ? time.group("third") : monthSecond ? first : second;
    int hour = number(time, "hour");
    String half = time.group("half");
    if (half != null && hour <= 12) {
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    String fraction = Objects.requireNonNullElse(time.group("fraction"), "") + "000000000";
    return LocalDateTime.of(
        Integer.parseInt(year) + (year.length() <= 2 ? 2000 : 0),
        month(monthSecond ? second : first),
        Integer.parseInt(day),
        hour,
        number(time, "minute"),
        number(time, "seconds"),
        Integer.parseInt(fraction.substring(0, 9)));
  }

  private static int month(String text) {
    return Character.isDigit(text.charAt(0))
        ? Integer.parseInt(text)
        : MONTHS.indexOf(text.substring(0, 3).toLowerCase(Locale.ROOT)) + 1;
  }

  private static int number(Matcher time, String group) {
    return Integer.parseInt(Objects.requireNonNullElse(time.group(group), "0"));
  }
}
