package dev.weir.rank;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/**
 * Counts keys in bounded memory. Past its capacity every count loses the least of them (Misra and
 * Gries), which keeps the heavy keys and leaves each count a lower bound, short by at most the
 * total over the capacity. Not thread-safe.
 */
public final class HeavyHitters<K> {
  private final int capacity;
  private final Map<K, long[]> counts = new HashMap<>();
  private boolean exact = true;

  public HeavyHitters(int capacity) {
    this.capacity = capacity;
  }

  /** Adds to a key's count, and says false if it has none. */
  public boolean addIfKnown(K key, long weight) {
    long[] count = counts.get(key);
    if (count != null) {
      count[0] += weight;
    }
    return count != null;
  }

  public void add(K key, long weight) {
    counts.computeIfAbsent(key, added -> new long[1])[0] += weight;
    if (counts.size() > capacity) {
      exact = false;
      long least = Collections.min(counts.values(), (a, b) -> Long.compare(a[0], b[0]))[0];
      counts.values().forEach(count -> count[0] -= least);
      counts.values().removeIf(count -> count[0] == 0);
    }
  }

  public boolean isExact() {
    return exact;
  }

  public boolean isEmpty() {
    return counts.isEmpty();
  }

  public void forEach(ObjLongConsumer<K> action) {
    counts.forEach((key, count) -> action.accept(key, count[0]));
  }
}
