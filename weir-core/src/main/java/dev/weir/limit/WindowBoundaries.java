package dev.weir.limit;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;

/** Where the fixed windows of one period meet, on the wall clock of one time zone. */
public record WindowBoundaries(Period period, ZoneId zone) {
  private static final long DAY_MILLIS = 86_400_000;

  /** The first Monday of the epoch, where windows of whole weeks begin. */
  private static final long MONDAY = 4;

  /** The end of the window that holds this time, both in epoch milliseconds. */
  public long after(long wallMillis) {
    Instant instant = Instant.ofEpochMilli(wallMillis);
    long length = (period.nanos() + 999_999) / 1_000_000;
    if (length % DAY_MILLIS != 0) {
      return clockBoundaryAfter(instant, length);
    }
    LocalDate today = LocalDate.ofInstant(instant, zone);
    LocalDate next;
    if (period.months() > 0) {
      long month = today.getYear() * 12L + today.getMonthValue() - 1;
      next = LocalDate.of(0, 1, 1).plusMonths(multipleAfter(month, period.months()));
    } else {
      long days = length / DAY_MILLIS;
      long first = days % 7 == 0 ? MONDAY : 0;
      next = LocalDate.ofEpochDay(first + multipleAfter(today.toEpochDay() - first, days));
    }
    return next.atStartOfDay(zone).toInstant().toEpochMilli();
  }

  /** The next time that the local clock shows, or jumps over, a multiple of the length. */
  private long clockBoundaryAfter(Instant instant, long length) {
    long offset = zone.getRules().getOffset(instant).getTotalSeconds() * 1000L;
    long localEnd = multipleAfter(instant.toEpochMilli() + offset, length);
    ZoneOffsetTransition change = zone.getRules().nextTransition(instant);
    if (change == null || change.toEpochSecond() * 1000 > localEnd - offset) {
      return localEnd - offset;
    }
    long changeAt = change.toEpochSecond() * 1000;
    long newOffset = change.getOffsetAfter().getTotalSeconds() * 1000L;
    return changeAt + newOffset >= localEnd
        ? changeAt
        : multipleAfter(changeAt + newOffset - 1, length) - newOffset;
  }

  private static long multipleAfter(long value, long step) {
    return (Math.floorDiv(value, step) + 1) * step;
  }
}
