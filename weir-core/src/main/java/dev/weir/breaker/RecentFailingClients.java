package dev.weir.breaker;

import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;

import org.jspecify.annotations.Nullable;

/**
 * Which clients made a breaker's latest bad calls: those that failed, or were slow enough to count
 * against it. Only {@link #awaitsSuccessOf} may be called without the breaker's lock.
 */
final class RecentFailingClients {
  private static final int KEPT = 32;
  private static final long[] NONE = {};

  /**
   * The one client that made nearly all of the bad calls.
   *
   * @param othersSucceeded whether another client has succeeded among them, and none failed since
   */
  record SuspectClient(long client, boolean othersSucceeded) {}

  /** A ring, made at the first bad call. */
  private long[] clients = NONE;

  private long count;

  /** Bit n says that another client succeeded right after the nth latest bad call. */
  private int followedBySuccess;

  /** The client of the latest bad call, until another client succeeds. */
  private volatile long latest = ANY_CLIENT;

  void add(long client) {
    if (clients.length == 0) {
      clients = new long[KEPT];
    }
    clients[(int) (count++ % KEPT)] = client;
    followedBySuccess <<= 1;
    latest = client;
  }

  /** Whether a success of this client must be recorded. At most one is, after each bad call. */
  boolean awaitsSuccessOf(long client) {
    long failed = latest;
    return failed != ANY_CLIENT && failed != client;
  }

  void addSuccess(long client) {
    if (awaitsSuccessOf(client)) {
      followedBySuccess |= 1;
      latest = ANY_CLIENT;
    }
  }

  /**
   * Who made three quarters of the latest so many bad calls. Null if nobody did, or if the other
   * clients are failing too.
   */
  @Nullable SuspectClient suspectAmong(long calls) {
    int considered = (int) Math.min(calls, Math.min(count, KEPT));
    long client = majority(considered);
    int own = 0;
    int othersCredit = 0;
    for (int age = considered - 1; age >= 0; age--) {
      if (clientAt(age) != client) {
        othersCredit--;
      } else {
        own++;
        othersCredit = (followedBySuccess >>> age & 1) == 1 ? 1 : othersCredit;
      }
    }
    return client == ANY_CLIENT || 4 * own < 3 * considered || othersCredit < 0
        ? null
        : new SuspectClient(client, othersCredit > 0);
  }

  void clear() {
    count = 0;
    followedBySuccess = 0;
    latest = ANY_CLIENT;
  }

  /** Boyer and Moore's vote, which finds a majority if there is one. */
  private long majority(int considered) {
    long candidate = ANY_CLIENT;
    int votes = 0;
    for (int age = 0; age < considered; age++) {
      candidate = votes == 0 ? clientAt(age) : candidate;
      votes += clientAt(age) == candidate ? 1 : -1;
    }
    return candidate;
  }

  private long clientAt(int age) {
    return clients[(int) ((count - 1 - age) % KEPT)];
  }
}
