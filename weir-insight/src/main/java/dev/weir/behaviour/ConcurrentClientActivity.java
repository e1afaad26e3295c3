package dev.weir.behaviour;

import java.util.Arrays;
import java.util.Collection;

/** Several clients' runs, laid over each other in time. */
final class ConcurrentClientActivity {
  private final long[] starts;
  private final long[] ends;

  ConcurrentClientActivity(Collection<ClientFeatures> clients) {
    starts = clients.stream().mapToLong(features -> features.run().startMillis).sorted().toArray();
    ends = clients.stream().mapToLong(features -> features.run().endMillis).sorted().toArray();
  }

  /** How many have some part between these times, both included. */
  int during(long fromMillis, long toMillis) {
    return before(starts, toMillis + 1) - before(ends, fromMillis);
  }

  int mostAtOnce() {
    return Arrays.stream(starts).mapToInt(start -> during(start, start)).max().orElse(0);
  }

  /** The time, from this moment on, during which any of them was going on. */
  long coveredMillis(long fromMillis) {
    long covered = 0;
    long until = fromMillis;
    for (int i = 0; i < starts.length; i++) {
      covered += Math.max(0, ends[i] - Math.max(until, starts[i]));
      until = Math.max(until, ends[i]);
    }
    return covered;
  }

  private static int before(long[] sorted, long millis) {
    int low = 0;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < millis) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
