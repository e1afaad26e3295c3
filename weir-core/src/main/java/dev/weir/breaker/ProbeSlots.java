package dev.weir.breaker;

import java.util.Arrays;

/** The probes in flight, oldest first. Not thread-safe. */
final class ProbeSlots {
  private long[] permits = new long[1];
  private long[] expiries = new long[1];
  private int size;

  /** How many are in flight, once those that have expired are forgotten. */
  int inFlight(long now) {
    while (size > 0 && expiries[0] <= now) {
      remove(0);
    }
    return size;
  }

  void take(long permit, long expiry) {
    if (size == permits.length) {
      permits = Arrays.copyOf(permits, 2 * size);
      expiries = Arrays.copyOf(expiries, 2 * size);
    }
    permits[size] = permit;
    expiries[size++] = expiry;
  }

  /** Frees the permit's slot, if it has one. */
  void release(long permit) {
    int index = Arrays.binarySearch(permits, 0, size, permit);
    if (index >= 0) {
      remove(index);
    }
  }

  void clear() {
    size = 0;
  }

  private void remove(int index) {
    size--;
    System.arraycopy(permits, index + 1, permits, index, size - index);
    System.arraycopy(expiries, index + 1, expiries, index, size - index);
  }
}
