package dev.weir.route;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A hash table that looks up part of a string without copying it. Only the policy adds keys. */
final class SubstringMap<V> {
  private record BucketEntry<V>(int hash, String key, V value, @Nullable BucketEntry<V> next) {}

  private @Nullable BucketEntry<V>[] buckets = newBuckets(4);
  private int size;
  private int longestKey = -1;

  boolean isEmpty() {
    return size == 0;
  }

  /** Costs no more than the longest key, however long the slice is. */
  @Nullable V get(String text, int start, int end) {
    if (end - start > longestKey) {
      return null;
    }
    int hash = hash(text, start, end);
    for (BucketEntry<V> entry = buckets[hash & (buckets.length - 1)];
        entry != null;
        entry = entry.next) {
      if (entry.hash == hash
          && entry.key.length() == end - start
          && text.startsWith(entry.key, start)) {
        return entry.value;
      }
    }
    return null;
  }

  V getOrAdd(String key, Supplier<V> create) {
    V value = get(key, 0, key.length());
    if (value == null) {
      value = create.get();
      longestKey = Math.max(longestKey, key.length());
      if (++size * 2 > buckets.length) {
        grow();
      }
      link(hash(key, 0, key.length()), key, value);
    }
    return value;
  }

  private void grow() {
    @Nullable BucketEntry<V>[] old = buckets;
    buckets = newBuckets(old.length * 2);
    for (BucketEntry<V> first : old) {
      for (BucketEntry<V> entry = first; entry != null; entry = entry.next) {
        link(entry.hash, entry.key, entry.value);
      }
    }
  }

  private void link(int hash, String key, V value) {
    int bucket = hash & (buckets.length - 1);
    buckets[bucket] = new BucketEntry<>(hash, key, value, buckets[bucket]);
  }

  private static int hash(String text, int start, int end) {
    int hash = 0;
    for (int i = start; i < end; i++) {
      hash = hash * 31 + text.charAt(i);
    }
    return Integer.reverse(hash * 0x9e3779b9);
  }

  @SuppressWarnings("unchecked")
  private static <V> @Nullable BucketEntry<V>[] newBuckets(int count) {
    return (BucketEntry<V>[]) new BucketEntry<?>[count];
  }
}
