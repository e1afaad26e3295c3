package dev.weir.limit;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A sliding window's entries, oldest first, as pairs of expiry and permits in a growing ring. */
final class SlidingWindowLog {
  private static final int OWN_BYTES = 40;

  private long[] ring = new long[4];
  private int head;
  private int size;

  static int bytesOf(@Nullable SlidingWindowLog log) {
    return log == null ? 0 : OWN_BYTES + Long.BYTES * log.ring.length;
  }

  /** Whether another expiry would make it grow. */
  boolean isFull() {
    return size * 2 == ring.length;
  }

  /** Lets the newest entry expire later, which is never too early. */
  void postponeLast(long expiry) {
    ring[at(size - 1)] = expiry;
  }

  SlidingWindowLog copy() {
    SlidingWindowLog copy = new SlidingWindowLog();
    copy.ring = ring.clone();
    copy.head = head;
    copy.size = size;
    return copy;
  }

  /** Adds permits that expire no sooner than any others. */
  void add(long expiry, long permits) {
    if (size > 0 && lastExpiry() == expiry) {
      ring[at(size - 1) + 1] += permits;
      return;
    }
    if (isFull()) {
      long[] larger = new long[(size + Math.max(2, size / 2)) * 2];
      System.arraycopy(ring, head, larger, 0, ring.length - head);
      System.arraycopy(ring, 0, larger, ring.length - head, head);
      ring = larger;
      head = 0;
    }
    int at = at(size++);
    ring[at] = expiry;
    ring[at + 1] = permits;
  }

  /** Drops the entries that have expired, and returns their permits. */
  long expire(long now) {
    long freed = 0;
    while (size > 0 && ring[head] <= now) {
      freed += ring[head + 1];
      head = at(1);
      size--;
    }
    return freed;
  }

  /** The log must hold more than so many permits. */
  void removeOldest(long permits) {
    long left = permits;
    for (; left >= ring[head + 1]; size--) {
      left -= ring[head + 1];
      head = at(1);
    }
    ring[head + 1] -= left;
  }

  /** When the oldest so many permits will have expired. The log must hold that many. */
  long expiryOf(long permits) {
    int entry = 0;
    for (long freed = ring[head + 1]; freed < permits; freed += ring[at(entry) + 1]) {
      entry++;
    }
    return ring[at(entry)];
  }

  long lastExpiry() {
    return ring[at(size - 1)];
  }

  /** Takes up to so many permits from the entry with this expiry, and returns how many it took. */
  long remove(long expiry, long permits) {
    int entry = size - 1;
    while (entry >= 0 && ring[at(entry)] > expiry) {
      entry--;
    }
    if (entry < 0 || ring[at(entry)] != expiry) {
      return 0;
    }
    long held = ring[at(entry) + 1];
    if (held > permits) {
      ring[at(entry) + 1] = held - permits;
      return permits;
    }
    for (size--; entry < size; entry++) {
      System.arraycopy(ring, at(entry + 1), ring, at(entry), 2);
    }
    return held;
  }

  int size() {
    return size;
  }

  void shift(long time) {
    for (int entry = 0; entry < size; entry++) {
      ring[at(entry)] += time;
    }
  }

  void save(Varints.VarintWriter out) {
    for (int entry = 0; entry < size; entry++) {
      out.add(ring[at(entry)] - (entry == 0 ? 0 : ring[at(entry - 1)]));
      out.add(ring[at(entry) + 1]);
    }
  }

  static SlidingWindowLog restore(Varints.VarintReader in, int entries) throws IOException {
    SlidingWindowLog log = new SlidingWindowLog();
    long expiry = 0;
    for (int entry = 0; entry < entries; entry++) {
      expiry += in.next();
      log.add(expiry, in.next());
    }
    return log;
  }

  private int at(int entry) {
    int at = head + 2 * entry;
    return at < ring.length ? at : at - ring.length;
  }
}
