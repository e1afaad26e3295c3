package dev.weir.limit;

import dev.weir.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;

/**
 * Numbers the windows of the wall clock in one time zone. Numbers only go up.
 *
 * <p>When the wall clock steps back, the open window stays open until the first boundary after it
 * would have ended anyway. No window's permits are issued twice, and a clock that was a year ahead
 * does not freeze the limit for a year.
 */
final class ClockWindows {
  private static final long DAY_MILLIS = 86_400_000;

  /** The first Monday of the epoch, where windows of whole weeks begin. */
  private static final long MONDAY = 4;

  /**
   * The open window.
   *
   * @param seenAt when it was worked out, in monotonic microseconds
   * @param seenMillis the wall time at that moment
   */
  private record Window(long number, long seenAt, long seenMillis, long endMillis) {}

  private final Period period;
  private final ZoneId zone;
  private final Clock clock;
  private volatile Window open = new Window(0, Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);

  ClockWindows(Period period, ZoneId zone, Clock clock) {
    this.period = period;
    this.zone = zone;
    this.clock = clock;
  }

  long numberAt(long now) {
    Window window = open;
    return isStale(window, now) ? renew(now).number : window.number;
  }

  /** Microseconds until a window ends; the least there is if another thread has seen it end. */
  long timeLeft(long number, long now) {
    Window window = open;
    long millis = window.endMillis - wallMillis(Math.max(now, window.seenAt));
    return window.number == number ? Math.max(1, millis * 1000) : 1;
  }

  private boolean isStale(Window window, long now) {
    long wall = wallMillis(now);
    return now >= window.seenAt && (wall >= window.endMillis || wall < window.seenMillis);
  }

  private synchronized Window renew(long now) {
    Window window = open;
    if (isStale(window, now)) {
      long wall = wallMillis(now);
      if (wall >= window.endMillis) {
        open = new Window(window.number + 1, now, wall, boundaryAfter(wall));
      } else {
        long withoutStep = window.seenMillis + (now - window.seenAt + 999) / 1000;
        long left = Math.max(0, window.endMillis - 1 - withoutStep);
        open = new Window(window.number, now, wall, boundaryAfter(wall + left));
      }
    }
    return open;
  }

  private long wallMillis(long now) {
    return clock.epochMillisAt(now * 1000);
  }

  private long boundaryAfter(long wallMillis) {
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
