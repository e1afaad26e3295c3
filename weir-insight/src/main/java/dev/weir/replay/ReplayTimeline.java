package dev.weir.replay;

import dev.weir.engine.route.CompiledRoute;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts over time, in a fixed number of buckets. When the log outgrows them, neighbours merge into
 * longer ones, which always start at round times in UTC.
 */
public final class ReplayTimeline {
  /** What is counted. */
  enum CountedOutcome {
    /** Allowed, and none of the next two. */
    PASSED,
    /** Allowed, though a limit in shadow would have refused it. */
    SHADOWED,
    /** Allowed, and failed by the upstream. */
    FAILED,
    OVER_LIMIT,
    BREAKER_OPEN,
    UNROUTED,
    /** By a limit's name, and in shadow too. */
    LIMIT_REFUSED,
    GAINED,
    LOST
  }

  /** In place of a route's name, for the whole log. */
  static final String ALL = "";

  static final int BUCKETS = 210;

  /** The routes or limits that each kind is kept for: the first to have any. */
  private static final int MOST_NAMES = 1000;

  /** Each divides the next. Past the last, they double. */
  private static final long[] STEP_SECONDS = {
    1, 5, 10, 30, 60, 300, 600, 1800, 3600, 10_800, 21_600, 43_200, 86_400
  };

  private final Map<CountedOutcome, Map<String, long[]>> series =
      new EnumMap<>(CountedOutcome.class);
  private int level;
  private long stepMillis = STEP_SECONDS[0] * 1000;
  private long startMillis;
  private int size;
  private boolean complete = true;
  private boolean hasRefuser;

  /** Makes room for a request's time, which is no earlier than the one before. */
  void reach(long epochMillis) {
    if (size == 0) {
      startMillis = epochMillis - Math.floorMod(epochMillis, stepMillis);
    }
    while (epochMillis - startMillis >= BUCKETS * stepMillis) {
      coarsen();
    }
    size = bucket(epochMillis) + 1;
  }

  private void coarsen() {
    long oldStart = startMillis;
    long oldStep = stepMillis;
    stepMillis = ++level < STEP_SECONDS.length ? STEP_SECONDS[level] * 1000 : 2 * stepMillis;
    startMillis -= Math.floorMod(startMillis, stepMillis);
    for (Map<String, long[]> named : series.values()) {
      named.replaceAll(
          (name, counts) -> {
            long[] merged = new long[BUCKETS];
            for (int i = 0; i < BUCKETS; i++) {
              merged[bucket(oldStart + i * oldStep)] += counts[i];
            }
            return merged;
          });
    }
  }

  int bucket(long epochMillis) {
    return (int) ((epochMillis - startMillis) / stepMillis);
  }

  void add(ReplayedRequest evaluated) {
    if (!evaluated.decision().isDecided()) {
      return;
    }
    long millis = evaluated.entry().epochMillis();
    hasRefuser = false;
    evaluated.forEachRefuser(
        limit -> {
          hasRefuser = true;
          add(CountedOutcome.LIMIT_REFUSED, limit.limit().fullName(), millis);
        });
    CountedOutcome kind =
        switch (evaluated.decision()) {
          case ALLOWED ->
              hasRefuser
                  ? CountedOutcome.SHADOWED
                  : evaluated.failed() ? CountedOutcome.FAILED : CountedOutcome.PASSED;
          case OVER_LIMIT, DENIED -> CountedOutcome.OVER_LIMIT;
          case BREAKER_OPEN -> CountedOutcome.BREAKER_OPEN;
          default -> CountedOutcome.UNROUTED;
        };
    add(kind, ALL, millis);
    CompiledRoute route = evaluated.route();
    if (route != null) {
      add(kind, route.route().name(), millis);
    }
  }

  /** Counts one, at a time that has been reached. */
  void add(CountedOutcome kind, String name, long epochMillis) {
    Map<String, long[]> named = series.computeIfAbsent(kind, first -> new HashMap<>());
    long[] counts = named.get(name);
    if (counts == null && named.size() > MOST_NAMES) {
      complete = false;
      return;
    }
    if (counts == null) {
      counts = new long[BUCKETS];
      named.put(name, counts);
    }
    counts[bucket(epochMillis)]++;
  }

  /** One for each bucket up to the last request's. */
  double[] counts(CountedOutcome kind, String name) {
    long[] counts = series.getOrDefault(kind, Map.of()).get(name);
    double[] values = new double[size];
    for (int i = 0; counts != null && i < size; i++) {
      values[i] = (double) counts[i];
    }
    return values;
  }

  /** Whether every route and limit has its counts, and not only the whole log. */
  boolean isComplete() {
    return complete;
  }

  int size() {
    return size;
  }

  long startMillis() {
    return startMillis;
  }

  long stepMillis() {
    return stepMillis;
  }
}
