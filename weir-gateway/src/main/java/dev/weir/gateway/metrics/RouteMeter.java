package dev.weir.gateway.metrics;

import dev.weir.gateway.transport.WorkerEventLoop;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.ObjLongConsumer;

/** One route's requests by status and outcome, and how long they took. */
public final class RouteMeter {
  private static final int STATUSES = 1000;
  private static final RequestOutcome[] OUTCOMES = RequestOutcome.values();

  /** For each loop, pairs of a kind and its count: a route meets few of the possible kinds. */
  private final long[][] rows;

  private final LatencyHistogram duration;
  private final AtomicLongArray fallbacks = new AtomicLongArray(FallbackKind.values().length);

  RouteMeter(int loops) {
    rows = PerLoopCounters.of(loops);
    duration = LatencyHistogram.ofLatencies(loops);
  }

  public void record(WorkerEventLoop loop, int status, RequestOutcome outcome, long nanos) {
    duration.record(loop, nanos);
    long kind = (long) outcome.ordinal() * STATUSES + status;
    long[] row = rows[loop.index()];
    for (int i = 0; i < row.length; i += 2) {
      if (row[i] == kind) {
        PerLoopCounters.add(row, i + 1, 1);
        return;
      }
    }
    long[] longer = Arrays.copyOf(row, row.length + 2);
    longer[row.length] = kind;
    longer[row.length + 1] = 1;
    PerLoopCounters.publish(rows, loop.index(), longer);
  }

  public void fellBack(FallbackKind kind) {
    fallbacks.incrementAndGet(kind.ordinal());
  }

  /** All that have ended. */
  public long requests() {
    return duration.count();
  }

  /**
   * An outcome may be reported several times, with counts that add up. A 5xx let through has
   * failed.
   */
  public void forEachOutcome(ObjLongConsumer<RequestOutcome> action) {
    forEachKind(
        (kind, count) -> {
          RequestOutcome outcome = OUTCOMES[(int) (kind / STATUSES)];
          boolean failed = outcome == RequestOutcome.ALLOWED && kind % STATUSES >= 500;
          action.accept(failed ? RequestOutcome.FAILED : outcome, count);
        });
  }

  /** For {@link LatencyHistogram#latencyAt}. */
  public long[] durations() {
    return duration.counts();
  }

  private void forEachKind(ObjLongConsumer<Long> action) {
    for (int loop = 0; loop < rows.length; loop++) {
      long[] row = PerLoopCounters.row(rows, loop);
      for (int i = 0; i < row.length; i += 2) {
        action.accept(row[i], PerLoopCounters.cell(row, i + 1));
      }
    }
  }

  void addFallbacksTo(CounterSnapshot.Builder metric, String route) {
    for (FallbackKind kind : FallbackKind.values()) {
      long count = fallbacks.get(kind.ordinal());
      if (count > 0) {
        metric.dataPoint(PrometheusSamples.count(count, "route", route, "kind", kind.label()));
      }
    }
  }

  void addTo(CounterSnapshot.Builder requests, HistogramSnapshot.Builder durations, String route) {
    Map<Long, Long> counts = new HashMap<>();
    forEachKind((kind, count) -> counts.merge(kind, count, Long::sum));
    counts.forEach(
        (kind, count) ->
            requests.dataPoint(
                PrometheusSamples.count(
                    count,
                    "route",
                    route,
                    "status",
                    Long.toString(kind % STATUSES),
                    "outcome",
                    PrometheusSamples.label(OUTCOMES[(int) (kind / STATUSES)]))));
    duration.addTo(durations, Labels.of("route", route));
  }
}
