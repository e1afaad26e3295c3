package dev.weir.breaker;

import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;

import java.time.Duration;

/**
 * Keeps a breaker that one client has tripped from opening for the others.
 *
 * <p>Such a client becomes the suspect, and is refused as soon as everybody would have been. The
 * other clients still pass, and their next results decide: a success confirms the suspect, and a
 * bad call shows a real outage. It takes two bad calls if others were succeeding while the suspect
 * failed, so that a route's ordinary errors do not clear the suspect.
 *
 * <p>The methods that take a time and change nothing may be called without the breaker's lock.
 */
final class BreakerClientIsolation {
  /** What a call of another client has shown. */
  enum IsolationResult {
    NOTHING,
    SUSPECT_ALONE,
    OUTAGE
  }

  private final RecentFailingClients failures = new RecentFailingClients();
  private final BreakerBlockedClients blocked = new BreakerBlockedClients();
  private volatile long suspect = ANY_CLIENT;
  private int badCallsToOutage;

  /** The client of the last probe, if that did not succeed. */
  private long lastProber = ANY_CLIENT;

  void setBlockLength(Duration openFor) {
    blocked.setLength(openFor);
  }

  /** How much longer the breaker is open for this client alone. */
  long blockedNanos(long client, long now) {
    return blocked.nanosLeft(client, now);
  }

  /** Whether this client passes in any state, because the suspect is another. */
  boolean exempts(long client) {
    long suspected = suspect;
    return suspected != ANY_CLIENT && client != ANY_CLIENT && client != suspected;
  }

  /** Whether {@link #classify} must be told of this client's success. */
  boolean awaitsSuccessOf(long client) {
    return failures.awaitsSuccessOf(client) || exempts(client);
  }

  IsolationResult classify(long client, boolean bad) {
    if (bad) {
      failures.add(client);
    } else {
      failures.addSuccess(client);
    }
    if (suspect == ANY_CLIENT || client == suspect) {
      return IsolationResult.NOTHING;
    }
    if (!bad) {
      return IsolationResult.SUSPECT_ALONE;
    }
    return --badCallsToOutage > 0 ? IsolationResult.NOTHING : IsolationResult.OUTAGE;
  }

  /**
   * Looks for a suspect behind the bad calls that have met a trigger.
   *
   * @return whether the breaker may stay closed, since other clients are known to succeed
   */
  boolean onTrigger(long badCalls, long at) {
    RecentFailingClients.SuspectClient found =
        blocked.isFull() ? null : failures.suspectAmong(badCalls);
    failures.clear();
    suspect = found == null ? ANY_CLIENT : found.client();
    boolean staysClosed = found != null && found.othersSucceeded();
    badCallsToOutage = staysClosed ? 2 : 1;
    if (staysClosed) {
      blockSuspect(at);
    }
    return staysClosed;
  }

  /** A client that uses up two probes in a row without a success is a suspect too. */
  void onProbeEnded(long client, boolean succeeded) {
    if (!succeeded && client != ANY_CLIENT && client == lastProber) {
      suspect = client;
      badCallsToOutage = 1;
    }
    lastProber = succeeded ? ANY_CLIENT : client;
  }

  void blockSuspect(long since) {
    blocked.add(suspect, since);
  }

  /** Treats all clients alike from here on, but for those that are blocked. */
  void dropSuspect() {
    suspect = ANY_CLIENT;
    lastProber = ANY_CLIENT;
    failures.clear();
  }

  void removeExpiredBlocks(long now) {
    blocked.removeExpired(now);
  }

  void reset() {
    dropSuspect();
    blocked.clear();
  }
}
