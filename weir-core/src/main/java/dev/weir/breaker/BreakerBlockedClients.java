package dev.weir.breaker;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * The clients for which a closed breaker is open, with the time at which it opened for each. Any
 * thread may read it; changes need the breaker's lock.
 */
final class BreakerBlockedClients {
  private static final int MAX_CLIENTS = 1024;

  /** Replaced on each change, which is rare. */
  private volatile Map<Long, Long> since = Map.of();

  private volatile long lengthNanos;

  void setLength(Duration openFor) {
    lengthNanos = openFor.toNanos();
  }

  /** Zero for a client that is not blocked. */
  long nanosLeft(long client, long now) {
    Map<Long, Long> blocked = since;
    Long start = blocked.isEmpty() ? null : blocked.get(client);
    return start == null ? 0 : Math.max(0, start + lengthNanos - now);
  }

  boolean isFull() {
    return since.size() >= MAX_CLIENTS;
  }

  void add(long client, long start) {
    Map<Long, Long> next = new HashMap<>(since);
    next.put(client, start);
    since = next;
  }

  void removeExpired(long now) {
    if (!since.isEmpty() && Collections.min(since.values()) + lengthNanos <= now) {
      Map<Long, Long> next = new HashMap<>(since);
      next.values().removeIf(start -> start + lengthNanos <= now);
      since = next;
    }
  }

  void clear() {
    since = Map.of();
  }
}
