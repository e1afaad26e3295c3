package dev.weir.gateway.logging;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets each cause into the log once a minute, so that a frequent one hides no other. Causes must be
 * fixed texts, since each is remembered. Thread-safe.
 */
public final class RepeatedLogSuppressor {
  private final Map<String, LogRateLimiter> limiters = new ConcurrentHashMap<>();

  public boolean admits(String cause, long now) {
    return limiters
        .computeIfAbsent(cause, unused -> new LogRateLimiter(1, Duration.ofMinutes(1)))
        .take(now);
  }
}
