package dev.weir.gateway.upstream;

import dev.weir.breaker.BreakerStateMachine;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A server's failures since its last success, and what they prove. A failure to connect is the
 * server's own. Any other may be the request's, or lie in something that all servers share, so it
 * needs a peer that does better. The group's lock guards all but {@link #served}.
 */
final class ConsecutiveFailures {
  /** How long another client's success speaks for a server that one client alone sees fail. */
  private static final long VOUCH_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** How long a client's failure on a peer shows that the peer does no better for it. */
  private static final long SHARED_FAULT_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final long NEVER = Long.MIN_VALUE / 2;

  private int length;
  private long startedAt;
  private long soleClient;
  private boolean proven;
  private long lastFailed;
  private long lastFailedAt = NEVER;

  // Places in the order of all of the group's failures.
  private long latest;
  private long previous;

  // Any loop writes these without the lock; a lost update misjudges one failure at worst.
  private volatile long lastServed;
  private volatile long lastServedAt = NEVER;
  private volatile long otherServedAt = NEVER;

  void add(long client, boolean isConnectFailure, long serial, long now) {
    if (length == 0) {
      startedAt = now;
      soleClient = client;
      proven = false;
    } else if (client != soleClient) {
      soleClient = BreakerStateMachine.ANY_CLIENT;
    }
    proven |= isConnectFailure;
    lastFailed = client;
    lastFailedAt = now;
    previous = length == 0 ? serial : latest;
    latest = serial;
    length = Math.max(length, length + 1);
  }

  /** A request that failed here has succeeded on another server. */
  void prove() {
    proven = true;
  }

  void end() {
    length = 0;
  }

  void served(long client, long now) {
    if (client != lastServed) {
      otherServedAt = lastServedAt;
      lastServed = client;
    }
    lastServedAt = now;
  }

  int length() {
    return length;
  }

  long startedAt() {
    return startedAt;
  }

  /** Whether the fault is this server's own, given the runs of the servers that are in service. */
  boolean blamesServer(Stream<ConsecutiveFailures> peers, long now) {
    long othersServedAt = soleClient == lastServed ? otherServedAt : lastServedAt;
    boolean oneClientAlone =
        soleClient != BreakerStateMachine.ANY_CLIENT && now - othersServedAt < VOUCH_NANOS;
    return proven || (!oneClientAlone && peers.anyMatch(peer -> peer.doesBetterThan(this, now)));
  }

  private boolean doesBetterThan(ConsecutiveFailures other, long now) {
    boolean failsTheSameClient =
        lastFailed == other.soleClient && now - lastFailedAt < SHARED_FAULT_NANOS;
    return length == 0 && latest < other.previous && !failsTheSameClient;
  }
}
