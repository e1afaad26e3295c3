package dev.weir.limit;

import java.time.Duration;

/**
 * The time over which a rate counts.
 *
 * @param nanos the length; a month counts as 30 days wherever a fixed length is needed
 * @param months the number of calendar months, or 0 for a period of fixed length
 */
public record Period(long nanos, int months) {
  public static Period of(Duration length) {
    return new Period(length.toNanos(), 0);
  }

  public static Period ofMonths(int months) {
    return new Period(Duration.ofDays(30L * months).toNanos(), months);
  }
}
