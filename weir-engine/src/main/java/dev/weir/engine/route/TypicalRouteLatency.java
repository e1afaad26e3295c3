package dev.weir.engine.route;

import java.util.concurrent.TimeUnit;

/**
 * How long a route usually takes, which tells a client that gave up on a hung upstream from one
 * that is merely impatient. It follows the 90th percentile of the route's successful calls.
 *
 * <p>Any thread may use it without a lock. A lost update only slows the estimate down, and a route
 * that responds well within {@link #MIN_WAIT_NANOS} writes once a minute.
 */
public final class TypicalRouteLatency {
  private static final long MIN_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(400);
  private static final int WAIT_FACTOR = 2;
  private static final long LEAST_NANOS = MIN_WAIT_NANOS / WAIT_FACTOR;
  private static final long PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final int FIRST_CALLS = 20;

  /** One step up undoes nine steps down, so the estimate rests where a tenth of calls exceed it. */
  private static final double STEP_UP = 1.3;

  private static final double STEP_DOWN = Math.pow(STEP_UP, -1.0 / 9);

  private volatile long estimate = LEAST_NANOS;

  // The estimate at the start of this period and of the one before. An upstream often slows down
  // before it hangs, and that must not pass for usual.
  private volatile long atPeriodStart = Long.MAX_VALUE;
  private volatile long atPreviousStart = Long.MAX_VALUE;
  private volatile long periodEnd = Long.MIN_VALUE;
  private int calls;

  void add(long latencyNanos, long now) {
    long before = estimate;
    long next =
        latencyNanos > before
            ? (calls == 0 ? latencyNanos : (long) (before * STEP_UP))
            : Math.max(LEAST_NANOS, (long) (before * STEP_DOWN));
    if (next != before) {
      estimate = next;
    }
    if (calls < FIRST_CALLS) {
      calls++;
    } else if (now >= periodEnd) {
      periodEnd = now + PERIOD_NANOS;
      atPreviousStart = atPeriodStart;
      atPeriodStart = next;
    }
  }

  /** Whether a client that left after this long had waited far longer than the route needs. */
  boolean isFarBelow(long waitedNanos) {
    long usual = Math.min(estimate, Math.min(atPeriodStart, atPreviousStart));
    return waitedNanos >= WAIT_FACTOR * usual;
  }
}
