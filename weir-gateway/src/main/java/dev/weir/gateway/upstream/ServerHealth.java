package dev.weir.gateway.upstream;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What is known of how one server is doing. Any loop may read it; apart from the count of requests
 * in flight, it changes under its group's lock.
 */
final class ServerHealth {
  /** In the order of the metric's values. */
  enum HealthState {
    READY,
    WARMING,
    EJECTED,
    UNHEALTHY
  }

  static final long NEVER = Long.MAX_VALUE;

  private static final double FIRST_SHARE = 0.1;
  private static final int SUCCESSES_TO_BE_TRUSTED = 5;

  /** Counted only while the server has rivals, so that a lone one costs no shared write. */
  final AtomicInteger inFlight = new AtomicInteger();

  final ConsecutiveFailures failures = new ConsecutiveFailures();

  /** The successes that it still owes since its last failure. */
  private volatile int doubt;

  private volatile long warmFrom;
  private volatile long warmAt = Long.MIN_VALUE;
  private volatile long ejectedUntil = NEVER;
  private volatile boolean healthy = true;

  HealthState state(long now) {
    if (!healthy) {
      return HealthState.UNHEALTHY;
    }
    if (isEjected()) {
      return HealthState.EJECTED;
    }
    return now < warmAt ? HealthState.WARMING : HealthState.READY;
  }

  /** Whether it has failed lately. If not, a success changes nothing. */
  boolean isInDoubt() {
    return doubt != 0;
  }

  /** The part of its turns that it should take, which is below 1 only during slow start. */
  double share(long now) {
    long end = warmAt;
    if (now >= end) {
      return 1;
    }
    long start = warmFrom;
    return Math.max(FIRST_SHARE, (double) (now - start) / (double) (end - start));
  }

  void fail(long client, boolean isConnectFailure, long serial, long now) {
    doubt = SUCCESSES_TO_BE_TRUSTED;
    failures.add(client, isConnectFailure, serial, now);
  }

  boolean isInService() {
    return healthy && !isEjected();
  }

  void succeed() {
    doubt = Math.max(0, doubt - 1);
    failures.end();
  }

  boolean isEjected() {
    return ejectedUntil != NEVER;
  }

  /** When its ejection ends, or {@link #NEVER}. */
  long ejectedUntil() {
    return ejectedUntil;
  }

  void eject(long until) {
    ejectedUntil = until;
  }

  /** Ends an ejection. The run of failures stands until a success, so one more ejects it again. */
  void readmit(long now, Duration slowStart) {
    ejectedUntil = NEVER;
    warm(now, slowStart);
  }

  boolean isHealthy() {
    return healthy;
  }

  void markUnhealthy() {
    healthy = false;
  }

  void recover(long now, Duration slowStart) {
    healthy = true;
    warm(now, slowStart);
  }

  private void warm(long now, Duration slowStart) {
    warmFrom = now;
    warmAt = slowStart.isZero() ? Long.MIN_VALUE : now + slowStart.toNanos();
  }
}
