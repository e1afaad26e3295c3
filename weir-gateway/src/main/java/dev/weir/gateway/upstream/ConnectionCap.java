package dev.weir.gateway.upstream;

import dev.weir.policy.Upstream;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts one server's connections across all loops, and keeps the queue of those that wait for one.
 *
 * <p>A connection cannot move between loops, so strict order would close and reopen one for nearly
 * every request. A spare connection therefore goes to the first waiter of its own loop, until the
 * head of the queue has been passed a number of times. Then it is closed, and its place goes to the
 * head.
 */
final class ConnectionCap {
  private static final int MAX_PASSES = 32;

  /** What became of an order. */
  enum AcquireResult {
    GRANTED,
    WAIT,
    FULL
  }

  private final Set<ConnectionRequest> queue = new LinkedHashSet<>();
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
  synchronized AcquireResult request(ConnectionRequest order, boolean exempt) {
    if (exempt || open < limits.max()) {
      open++;
      return AcquireResult.GRANTED;
    }
    if (waiting >= limits.maxWaiting()) {
      return AcquireResult.FULL;
    }
    queue.add(order);
    waiting = queue.size();
    return AcquireResult.WAIT;
  }

  synchronized void leave(ConnectionRequest order) {
    queue.remove(order);
    waiting = queue.size();
  }

  synchronized void release() {
    open--;
    grant();
  }

  /** Takes from the queue whoever should have this pool's spare connection, if anyone. */
  synchronized @Nullable ConnectionRequest heirOf(ConnectionPool pool) {
    Iterator<ConnectionRequest> orders = queue.iterator();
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
    while (open < limits.max() && !queue.isEmpty()) {
      ConnectionRequest head = queue.iterator().next();
      leave(head);
      open++;
      head.grant();
    }
  }
}
