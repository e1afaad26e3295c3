package dev.weir.scale;

import dev.weir.limit.Rate;
import dev.weir.request.IpAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A ramp from a tenth of the rate to all of it. One starts for the whole limit with the first
 * request after a start or a pause, and for one route when its breaker closes.
 *
 * <p>It governs a counter of its own, which is this node's and is new for each ramp. Shrinking the
 * limit's own counter was rejected: a cold node would slow a shared bucket for the whole fleet, a
 * half-spent quota would seem spent, and Retry-After would run far past the end of the ramp.
 */
public final class WarmUpRateMultiplier implements RateMultiplier {
  private static final double COLD = 0.1;

  /** A rate that changed with each request would be written to its counter with each. */
  private static final int STEPS = 100;

  private static final long LONG_AGO = Long.MIN_VALUE / 2;

  private final Map<String, Long> recoveries = new ConcurrentHashMap<>();
  private volatile long lastRecovery = LONG_AGO;
  private volatile long lastRequest = LONG_AGO;
  private volatile long start = LONG_AGO;
  private volatile long nanos;

  public WarmUpRateMultiplier(Duration length) {
    setLength(length);
  }

  /** A ramp that is under way keeps its start. */
  public void setLength(Duration length) {
    nanos = length.toNanos();
  }

  /** For a backend that has been in use all along. */
  public void assumeWarm(long now) {
    lastRequest = now;
  }

  /** The route's breaker has closed. */
  public synchronized void recovered(String route, long now) {
    recoveries.values().removeIf(at -> now - at >= nanos);
    recoveries.put(route, now);
    lastRecovery = now;
  }

  @Override
  public RateMultiplierValue onRequest(String route, IpAddress clientAddress, Rate rate, long now) {
    // Written only once a step, so that a busy limit's threads share no written memory here.
    if (now - lastRequest > nanos / STEPS) {
      noteRequest(now);
    }
    boolean anyRecovers = now - lastRecovery < nanos;
    return ramp(anyRecovers ? Math.max(start, recoveries.getOrDefault(route, start)) : start, now);
  }

  @Override
  public boolean hasOwnCounter() {
    return true;
  }

  /** The factor of the coldest route. */
  @Override
  public double level(long now) {
    return isIdle(now) ? COLD : ramp(Math.max(start, lastRecovery), now).times();
  }

  private synchronized void noteRequest(long now) {
    if (isIdle(now)) {
      start = now;
    }
    lastRequest = Math.max(lastRequest, now);
  }

  /** The spare second keeps a client who obeys a rounded-up Retry-After from a second ramp. */
  private boolean isIdle(long now) {
    return now - lastRequest > nanos + nanos / STEPS + 1_000_000_000;
  }

  private RateMultiplierValue ramp(long from, long now) {
    long length = nanos;
    if (now - from >= length) {
      return RateMultiplierValue.ONE;
    }
    long step = Math.max(0, now - from) / (length / STEPS);
    return new RateMultiplierValue(
        COLD + (1 - COLD) * Math.min(step, STEPS) / STEPS, from + length);
  }
}
