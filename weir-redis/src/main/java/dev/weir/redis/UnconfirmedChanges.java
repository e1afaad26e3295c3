package dev.weir.redis;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * The counters to which a refund or another change is on its way, by their hash. A request for one
 * of them must follow it through the shared outbox, or it could overtake its own client's refund. A
 * collision only sends a request the longer way.
 */
final class UnconfirmedChanges {
  private static final int SLOTS = 1 << 14;

  private final AtomicIntegerArray counts = new AtomicIntegerArray(SLOTS);

  void add(CounterOperation[] lines, int change) {
    for (CounterOperation line : lines) {
      counts.addAndGet(slot(line), change);
    }
  }

  boolean touch(CounterOperation[] lines) {
    for (CounterOperation line : lines) {
      if (counts.get(slot(line)) != 0) {
        return true;
      }
    }
    return false;
  }

  private static int slot(CounterOperation line) {
    return line.counter.hashCode() & (SLOTS - 1);
  }
}
