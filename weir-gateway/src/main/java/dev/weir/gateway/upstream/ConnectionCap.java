package dev.weir.gateway.upstream;

import dev.weir.policy.Upstream;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts one server's connections across all loops, and keeps the line of those that wait for one.
 *
 * <p>A connection cannot move between loops, so strict order would close and reopen one for nearly
 * every request. A spare connection therefore goes to the first waiter of its own loop, until the
 * head of the line has been passed a number of times. Then it is closed, and its place goes to the
 * head.
 */
final class ConnectionCap {
  private static final int MAX_PASSES = 32;

  /** What became of an order. */
  enum Answer {
    GRANTED,
    WAIT,
    FULL
  }

  private final Set<ConnectionRequest> line = new LinkedHashSet<>();
  private volatile Upstream.Connections limits;
  private volatile int waiting;
  private int open;

  ConnectionCap(Upstream.Connections limits) {
    this.limits = limits;
  }

  synchronized void configure(Upstream.Connections limits) {
    this.limits = limits;
    grant();
  }

  int maxWaiting() {
    return limits.maxWaiting();
  }

  int waiting() {
    return waiting;
  }

  /** Connections that are open or being opened. */
  synchronized int open() {
    return open;
  }

  /** A place that is granted, now or later, must be {@linkplain #release released}. */
  synchronized Answer request(ConnectionRequest order, boolean exempt) {
    if (exempt || open < limits.max()) {
      open++;
      return Answer.GRANTED;
    }
    if (waiting >= limits.maxWaiting()) {
      return Answer.FULL;
    }
    line.add(order);
    waiting = line.size();
    return Answer.WAIT;
  }

  synchronized void leave(ConnectionRequest order) {
    line.remove(order);
    waiting = line.size();
  }

  synchronized void release() {
    open--;
    grant();
  }

  /** Takes from the line whoever should have this pool's spare connection, if anyone. */
  synchronized @Nullable ConnectionRequest heirOf(ConnectionPool pool) {
    Iterator<ConnectionRequest> orders = line.iterator();
    ConnectionRequest head = null;
    for (int i = 0; i < MAX_PASSES && orders.hasNext(); i++) {
      ConnectionRequest order = orders.next();
      if (order.canInheritFrom(pool)) {
        leave(order);
        return order;
      }
      if (head == null) {
        head = order;
        if (++head.passes > MAX_PASSES) {
          break;
        }
      }
    }
    return null;
  }

  private void grant() {
    while (open < limits.max() && !line.isEmpty()) {
      ConnectionRequest head = line.iterator().next();
      leave(head);
      open++;
      head.grant();
    }
  }
}
