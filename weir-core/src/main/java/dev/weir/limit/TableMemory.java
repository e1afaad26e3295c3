package dev.weir.limit;

import java.util.concurrent.atomic.AtomicLong;

/** The heap that one key table takes, as a part of a {@link KeyMemory}. */
final class TableMemory {
  private final AtomicLong bytes = new AtomicLong();
  private volatile KeyMemory shared = KeyMemory.unbounded();

  KeyMemory shared() {
    return shared;
  }

  void moveTo(KeyMemory memory) {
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
