package dev.weir.limit;

import java.time.ZoneId;

/**
 * One counter, as every node of a fleet names it.
 *
 * @param fingerprint {@link Counters#NO_KEY} for a limit with one counter
 */
public record SharedKey(Space space, long fingerprint) {
  /**
   * One limit's counters. A change in any part starts them afresh.
   *
   * @param keyedBy what the fingerprints are made of, such as {@code ip,header:x-user}
   * @param zone matters to a fixed window alone, and is UTC for any other
   */
  public record Space(
      String name, String keyedBy, Algorithm algorithm, Period period, ZoneId zone) {}
}
