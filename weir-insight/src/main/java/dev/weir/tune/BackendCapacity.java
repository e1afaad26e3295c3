package dev.weir.tune;

import dev.weir.limit.Rate;
import dev.weir.log.LogEntry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the backend can take: so many requests in each window of the clock.
 *
 * @param estimated whether it comes from the log, and not from the user
 */
record BackendCapacity(long requests, long windowSeconds, boolean estimated) {
  private static final long ESTIMATE_SECONDS = 10;
  private static final int TOO_MANY_REQUESTS = 429;
  private static final int SERVER_ERROR = 500;

  /** A window is whole seconds, since most logs know nothing finer. */
  static BackendCapacity of(Rate rate) {
    double seconds = (double) rate.period().nanos() / Duration.ofSeconds(1).toNanos();
    long window = (long) Math.ceil(seconds);
    return new BackendCapacity(Math.round(rate.count() * (window / seconds)), window, false);
  }

  /** The most that the backend was seen to serve. It may well bear more, but nothing shows that. */
  static BackendCapacity estimate(List<LogSlice> slices) {
    BackendCapacity windows = new BackendCapacity(0, ESTIMATE_SECONDS, true);
    Map<Long, Long> served = new HashMap<>();
    for (LogSlice slice : slices) {
      for (LogEntry entry : slice.scored()) {
        if (entry.status() < SERVER_ERROR && entry.status() != TOO_MANY_REQUESTS) {
          served.merge(windows.windowAt(entry.epochMillis()), 1L, Long::sum);
        }
      }
    }
    return new BackendCapacity(
        served.values().stream().reduce(1L, Math::max), ESTIMATE_SECONDS, true);
  }

  long windowAt(long epochMillis) {
    return epochMillis / (windowSeconds * 1000);
  }

  /** As a policy writes a rate. */
  String label() {
    return requests + "/" + (windowSeconds == 1 ? "" : windowSeconds) + "s";
  }
}
