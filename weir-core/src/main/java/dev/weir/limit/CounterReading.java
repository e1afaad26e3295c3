package dev.weir.limit;

/**
 * One counter, looked at without a charge.
 *
 * @param count of the rate that it was last charged under; meaningless while nothing is used
 * @param resetNanos how long until nothing is used
 */
public record CounterReading(long used, long count, long resetNanos) {
  public static final CounterReading IDLE = new CounterReading(0, 0, 0);
}
