package dev.weir.limit;

import java.time.ZoneId;
import java.util.Objects;

/**
 * One counter, as every node of a fleet names it.
 *
 * @param fingerprint {@link LimitCounters#NO_KEY} for a limit with one counter
 */
public record SharedCounterKey(CounterNamespace space, long fingerprint) {
  /** Each request looks its keys up, so this hashes less than a record would. */
  @Override
  public int hashCode() {
    return Long.hashCode(fingerprint) ^ space.name.hashCode();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof SharedCounterKey key
        && fingerprint == key.fingerprint
        && Objects.equals(space, key.space);
  }

  /**
   * One limit's counters. A change in any part starts them afresh.
   *
   * @param keyedBy what the fingerprints are made of, such as {@code ip,header:x-user}
   * @param zone matters to a fixed window alone, and is UTC for any other
   */
  public record CounterNamespace(
      String name, String keyedBy, Algorithm algorithm, Period period, ZoneId zone) {}
}
