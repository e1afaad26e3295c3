package dev.weir.overload;

import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Slows the calls to a backend that asks for a pause.
 *
 * <p>A refusal may be about one client's quota or about the whole backend, and it does not say
 * which. So only clients that were themselves refused are held back, until the time that they were
 * given, and only so far that the backend is sent a little more than it has lately accepted. One
 * client cannot get others shed, a stray refusal sheds nothing, and a backend that refuses all gets
 * about a call a second.
 */
final class RetryAfterThrottle {
  static final long MAX_PAUSE_NANOS = 60_000_000_000L;

  private static final long HALF_LIFE_NANOS = 1_000_000_000;
  private static final double OVER_ACCEPTED = 1.25;

  private static final class CallDemand {
    double calls;

    /** Fractions of a call that are due, which spaces the passing calls evenly. */
    double credit;
  }

  private final long[] pausedUntil = new long[ClientConcurrencyShares.CLIENTS];
  private final NavigableMap<Integer, CallDemand> demands =
      new TreeMap<>(Comparator.reverseOrder());
  private long lastPauseEnds;
  private long halvedAt;

  /** Calls that were let through, less those that the backend refused. */
  private double accepted;

  /** Calls that were let through for clients that are not held back. They use up room too. */
  private double unpaused;

  RetryAfterThrottle(long now) {
    halvedAt = now;
  }

  boolean isOver(long now) {
    return now - lastPauseEnds > MAX_PAUSE_NANOS;
  }

  void refused(ConcurrencySlot pass, long pauseNanos, long now) {
    long until = now + Math.max(HALF_LIFE_NANOS, Math.min(pauseNanos, MAX_PAUSE_NANOS));
    pausedUntil[pass.client] = until;
    lastPauseEnds = Math.max(lastPauseEnds, until);
    accepted = Math.max(0, accepted - 1);
  }

  /**
   * Whether the call may go on. Higher priorities are the first to share what the backend takes.
   */
  boolean lets(ConcurrencySlot pass, long now) {
    age(now);
    if (now >= pausedUntil[pass.client]) {
      return true;
    }
    CallDemand own = demands.computeIfAbsent(pass.priority, priority -> new CallDemand());
    own.calls++;
    double room = Math.max(0, OVER_ACCEPTED * accepted - unpaused) + 1;
    for (Map.Entry<Integer, CallDemand> higher : demands.headMap(pass.priority).entrySet()) {
      room -= higher.getValue().calls;
    }
    own.credit += Math.max(0, Math.min(1, room / own.calls));
    if (own.credit < 1) {
      pass.retryNanos = pausedUntil[pass.client] - now;
      return false;
    }
    own.credit--;
    return true;
  }

  void admitted(ConcurrencySlot pass, long now) {
    unpaused += now >= pausedUntil[pass.client] ? 1 : 0;
    accepted++;
  }

  private void age(long now) {
    long halvings = (now - halvedAt) / HALF_LIFE_NANOS;
    if (halvings > 0) {
      halvedAt += halvings * HALF_LIFE_NANOS;
      double kept = Math.pow(0.5, (double) halvings);
      accepted *= kept;
      unpaused *= kept;
      demands.values().removeIf(demand -> (demand.calls *= kept) < 0.01);
    }
  }
}
