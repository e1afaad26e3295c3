package dev.weir.replay;

import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.AttemptResult.AttemptEnd;
import dev.weir.log.LogEntry;
import dev.weir.policy.Fallback;
import dev.weir.policy.Route;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a line says of the upstream's answer, and what would answer in its place. */
final class LoggedResponses {
  private static final int TOO_MANY_REQUESTS = 429;
  private static final long LONGEST_MICROS = TimeUnit.DAYS.toMicros(366);
  private static final Set<String> READS = Set.of("GET", "HEAD", "OPTIONS", "TRACE");

  private LoggedResponses() {}

  /** False where Weir's own log says that the gateway or a fallback gave the answer. */
  static boolean isUpstreams(LogEntry entry) {
    String outcome = entry.recorded() == null ? null : entry.recorded().outcome();
    return outcome == null
        || outcome.equals("allowed")
        || outcome.equals("failed")
        || outcome.equals("cancelled");
  }

  /** Zero if it is not logged. */
  static long durationNanos(LogEntry entry) {
    return TimeUnit.MICROSECONDS.toNanos(
        Math.max(0, Math.min(entry.durationMicros(), LONGEST_MICROS)));
  }

  /** How the call ended, for the route's breaker. */
  static AttemptResult result(LogEntry entry, Route route, long latencyNanos) {
    int status = entry.status();
    // A logged 429 is more likely an old limit's than the upstream's.
    boolean isOldRefusal =
        status == TOO_MANY_REQUESTS
            && (route.breaker() == null || !route.breaker().failureOn().contains(status));
    if (!isUpstreams(entry) || isOldRefusal) {
      return AttemptResult.of(AttemptEnd.NONE, latencyNanos);
    }
    if (status == LogEntry.NO_RESPONSE) {
      return AttemptResult.of(AttemptEnd.CLIENT_LEFT, latencyNanos);
    }
    boolean noResponse = entry.recorded() != null && "failed".equals(entry.recorded().outcome());
    return noResponse
        ? AttemptResult.of(AttemptEnd.BROKEN, latencyNanos)
        : AttemptResult.response(status, latencyNanos);
  }

  /**
   * The first of a route's fallbacks that may answer this method.
   *
   * @param reached whether the upstream had the request
   */
  static @Nullable Fallback firstFallback(Route route, String method, boolean reached) {
    boolean reads = READS.contains(method);
    boolean canResend = reads || !reached || route.idempotent();
    for (Fallback fallback : route.fallbacks()) {
      if (fallback instanceof Fallback.Fixed
          || (fallback instanceof Fallback.Cache && (method.equals("GET") || method.equals("HEAD")))
          || (fallback instanceof Fallback.To && canResend)
          || (fallback instanceof Fallback.Queue && !reads && canResend)) {
        return fallback;
      }
    }
    return null;
  }

  /** Only a fixed answer's is known. The others keep their charges, as a hang-up does. */
  static int statusOf(Fallback fallback) {
    return fallback instanceof Fallback.Fixed fixed
        ? fixed.response().status()
        : LogEntry.NO_RESPONSE;
  }
}
