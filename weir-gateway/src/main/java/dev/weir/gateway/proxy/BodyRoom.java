package dev.weir.gateway.proxy;

import java.util.concurrent.atomic.AtomicLong;

/**
 * What all copies of request bodies may hold together, so that many callers cannot fill the heap.
 */
public final class BodyRoom {
  private final AtomicLong free = new AtomicLong(Runtime.getRuntime().maxMemory() / 8);

  boolean has(int bytes) {
    return free.get() >= bytes;
  }

  /** Notes that a copy has changed its size. */
  void resize(int from, int to) {
    free.addAndGet(from - to);
  }
}
