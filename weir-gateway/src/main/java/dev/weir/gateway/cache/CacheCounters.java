package dev.weir.gateway.cache;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One route's counters, which outlive reloads. */
final class CacheCounters implements Consumer<CacheWriteResult> {
  private final String route;
  private final LongAdder[] fates =
      Stream.generate(LongAdder::new)
          .limit(CacheWriteResult.values().length)
          .toArray(LongAdder[]::new);
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();

  CacheCounters(String route) {
    this.route = route;
  }

  @Override
  public void accept(CacheWriteResult fate) {
    fates[fate.ordinal()].increment();
  }

  void lookedUp(boolean found) {
    (found ? hits : misses).increment();
  }

  void addTo(CounterSnapshot.Builder answers, CounterSnapshot.Builder lookups) {
    for (CacheWriteResult fate : CacheWriteResult.values()) {
      answers.dataPoint(point(fate.name().toLowerCase(Locale.ROOT), fates[fate.ordinal()]));
    }
    lookups.dataPoint(point("hit", hits)).dataPoint(point("miss", misses));
  }

  private CounterDataPointSnapshot point(String result, LongAdder count) {
    return new CounterDataPointSnapshot(
        count.doubleValue(), Labels.of("route", route, "result", result), null, 0);
  }
}
