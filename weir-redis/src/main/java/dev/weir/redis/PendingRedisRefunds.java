package dev.weir.redis;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * The counters to which a refund or another change is on its way, by their hash. A request for one
 * of them must follow it through the shared batcher, or it could overtake its own client's refund.
 * A collision only sends a request the longer way.
 */
final class PendingRedisRefunds {
  private static final int SLOTS = 1 << 14;

  private final AtomicIntegerArray counts = new AtomicIntegerArray(SLOTS);

  void add(RedisCounterOperation[] operations, int change) {
    for (RedisCounterOperation operation : operations) {
      counts.addAndGet(slot(operation), change);
    }
  }

  boolean touch(RedisCounterOperation[] operations) {
    for (RedisCounterOperation operation : operations) {
      if (counts.get(slot(operation)) != 0) {
        return true;
      }
    }
    return false;
  }

  private static int slot(RedisCounterOperation operation) {
    return operation.counter.hashCode() & (SLOTS - 1);
  }
}
