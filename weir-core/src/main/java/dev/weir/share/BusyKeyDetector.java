package dev.weir.share;

import dev.weir.limit.Charge;

/**
 * Spots keys that are asked for often, in fixed memory and without allocating, so that one-off keys
 * never get a lease. A slot counts the last key that touched it. Keys move to other slots every two
 * seconds, so two that collide do not hide each other for long. A race only loses a count.
 */
final class BusyKeyDetector {
  /** The charges within that time that make a key busy. */
  static final int BUSY = 6;

  private static final int SLOTS = 1 << 14;
  private static final int COUNT_MASK = 15;

  /** A key's tag, with its count in the low bits. */
  private final int[] slots = new int[SLOTS];

  /** Counts a charge, and says whether it has made its key busy. Counting then starts again. */
  boolean count(Charge charge, long now) {
    long hash =
        DelegatingSharedStore.hash((now / 2_000_000_000) << 32, DelegatingSharedStore.key(charge));
    int slot = (int) hash & (SLOTS - 1);
    int tag = (int) (hash >>> 32) & ~COUNT_MASK;
    int seen = slots[slot];
    int count = (seen & ~COUNT_MASK) == tag ? (seen & COUNT_MASK) + 1 : 1;
    slots[slot] = tag | (count % BUSY);
    return count == BUSY;
  }
}
