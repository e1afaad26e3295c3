package dev.weir.limit;

import java.util.concurrent.atomic.AtomicLong;

/** The heap that one key table takes, as a part of a {@link KeyTableMemoryBudget}. */
final class KeyTableMemoryShare {
  private final AtomicLong bytes = new AtomicLong();
  private volatile KeyTableMemoryBudget shared = KeyTableMemoryBudget.unbounded();

  KeyTableMemoryBudget shared() {
    return shared;
  }

  void moveTo(KeyTableMemoryBudget memory) {
    shared = memory;
  }

  long bytes() {
    return bytes.get();
  }

  void add(long change) {
    if (change != 0) {
      bytes.addAndGet(change);
      shared.add(change);
    }
  }

  double fullness() {
    return shared.fullness(bytes.get());
  }
}
