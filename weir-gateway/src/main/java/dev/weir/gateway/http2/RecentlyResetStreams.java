package dev.weir.gateway.http2;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The streams that this end reset last, for which the peer may still have frames on their way. */
final class RecentlyResetStreams {
  private static final int KEPT = 256;

  private int @Nullable [] ids;
  private int next;

  void add(int id) {
    if (ids == null) {
      ids = new int[KEPT];
    }
    ids[next] = id;
    next = (next + 1) % KEPT;
  }

  /** Whether older resets may have been pushed out. */
  boolean isFull() {
    return ids != null && ids[KEPT - 1] != 0;
  }

  boolean contains(int id) {
    return ids != null && Arrays.stream(ids).anyMatch(kept -> kept == id);
  }
}
