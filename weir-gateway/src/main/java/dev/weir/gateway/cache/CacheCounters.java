package dev.weir.gateway.cache;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** One route's counters, which outlive reloads. */
final class CacheCounters {
  private final String route;
  private final LongAdder[] recorded = adders(CacheWriteResult.values().length);
  private final LongAdder[] stored = adders(CacheWriteResult.values().length);
  private final LongAdder[] served = adders(CacheResult.values().length);
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();

  CacheCounters(String route) {
    this.route = route;
  }

  private static LongAdder[] adders(int count) {
    return Stream.generate(LongAdder::new).limit(count).toArray(LongAdder[]::new);
  }

  /** By the fallback. */
  void recorded(CacheWriteResult result) {
    recorded[result.ordinal()].increment();
  }

  /** By the fallback. */
  void lookedUp(boolean found) {
    (found ? hits : misses).increment();
  }

  void stored(CacheWriteResult result) {
    stored[result.ordinal()].increment();
  }

  void served(CacheResult result) {
    served[result.ordinal()].increment();
  }

  void addFallbackTo(CounterSnapshot.Builder responses, CounterSnapshot.Builder lookups) {
    add(CacheWriteResult.values(), recorded, responses);
    lookups.dataPoint(point("hit", hits)).dataPoint(point("miss", misses));
  }

  void addHttpCacheTo(CounterSnapshot.Builder requests, CounterSnapshot.Builder stores) {
    add(CacheResult.values(), served, requests);
    add(CacheWriteResult.values(), stored, stores);
  }

  private void add(Enum<?>[] results, LongAdder[] counts, CounterSnapshot.Builder metric) {
    for (int i = 0; i < results.length; i++) {
      metric.dataPoint(point(results[i].name().toLowerCase(Locale.ROOT), counts[i]));
    }
  }

  private CounterDataPointSnapshot point(String result, LongAdder count) {
    return new CounterDataPointSnapshot(
        count.doubleValue(), Labels.of("route", route, "result", result), null, 0);
  }
}
