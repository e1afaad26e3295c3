package dev.weir.gateway.fallback.queue;

import dev.weir.limit.Rate;
import java.util.concurrent.TimeUnit;

/**
 * When the next delivery may start. While the upstream is healthy, deliveries are evenly spaced and
 * overlap. After a failure they go one at a time with growing pauses, and after an outage the rate
 * climbs back from a tenth. Times are nanoseconds from any start.
 */
final class DeliveryPacer {
  static final int MAX_IN_FLIGHT = 64;

  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final long FIRST_PAUSE = SECOND / 20;
  private static final long LONGEST_PAUSE = 5 * SECOND;
  private static final long RAMP = 5 * SECOND;
  private static final double FIRST_SHARE = 0.1;
  private static final int OUTAGE_FAILURES = 3;

  /** A thread that wakes this much too late may catch up; any more is not made good in a burst. */
  private static final long SLACK = SECOND / 100;

  private long lastStart;
  private long failedAt;
  private long rampFrom;
  private int failures;
  private boolean started;

  /** How long until another may start, if nothing ends meanwhile. */
  long delay(Rate rate, int inFlight, long now) {
    if (inFlight >= (failures > 0 ? 1 : MAX_IN_FLIGHT)) {
      return Long.MAX_VALUE;
    }
    return started ? Math.max(0, nextStart(rate) - now) : 0;
  }

  void start(Rate rate, long now) {
    if (!started || now - nextStart(rate) > RAMP) {
      rampFrom = now;
    }
    lastStart = started ? Math.max(nextStart(rate), now - SLACK) : now;
    started = true;
  }

  /** The upstream judged a write. Returns whether that ends an outage. */
  boolean responded(long now) {
    boolean recovered = isOutage();
    if (recovered) {
      rampFrom = now;
    }
    failures = 0;
    return recovered;
  }

  /** Deliveries that were under way together fail as one. Returns whether an outage begins. */
  boolean failed(long sentAt, long now) {
    if (failures > 0 && sentAt < failedAt) {
      return false;
    }
    failedAt = now;
    return ++failures == OUTAGE_FAILURES;
  }

  boolean isOutage() {
    return failures >= OUTAGE_FAILURES;
  }

  /** {@code first}, doubled for each failure after the first, up to {@code longest}. */
  static long backOff(long first, long longest, int failures) {
    return Math.min(first << Math.min(failures - 1, 16), longest);
  }

  private long nextStart(Rate rate) {
    long gap = rate.period().nanos() / Math.max(1, rate.count());
    double climbed = Math.max(0, lastStart - rampFrom) / (double) RAMP;
    double share = Math.min(1, FIRST_SHARE + (1 - FIRST_SHARE) * climbed);
    long next = lastStart + Math.min((long) (gap / share), gap + SECOND);
    return failures == 0
        ? next
        : Math.max(next, failedAt + backOff(FIRST_PAUSE, LONGEST_PAUSE, failures));
  }
}
