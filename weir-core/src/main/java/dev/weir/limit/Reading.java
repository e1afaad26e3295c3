package dev.weir.limit;

/**
 * One counter, looked at without a charge.
 *
 * @param count of the rate that it was last charged under; meaningless while nothing is used
 * @param resetNanos how long until nothing is used
 */
public record Reading(long used, long count, long resetNanos) {
  public static final Reading IDLE = new Reading(0, 0, 0);
}
