package dev.weir.gateway.metrics;

import dev.weir.gateway.transport.WorkerEventLoop;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Arrays;

/** Durations in fixed buckets. Each loop writes its own row, and a scrape adds the rows up. */
public final class LatencyHistogram {
  private static final double[] LATENCY_SECONDS = {
    0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60
  };
  private static final double[] RETRY_SECONDS = {1, 2, 5, 10, 30, 60, 300, 900, 3600, 21600, 86400};

  /** Every route has a histogram, and one copy of their bounds stays in the processor's cache. */
  private static final long[] LATENCY_NANOS = inNanos(LATENCY_SECONDS);

  public static final int LATENCY_BUCKETS = LATENCY_SECONDS.length + 1;

  private final double[] bounds;
  private final long[] boundNanos;

  /** A row is a count for each bound, one for the rest, and the sum in microseconds. */
  private final long[][] rows;

  private LatencyHistogram(double[] bounds, long[] boundNanos, int loops) {
    this.bounds = bounds;
    this.boundNanos = boundNanos;
    this.rows = PerLoopCounters.of(loops);
  }

  static LatencyHistogram ofLatencies(int loops) {
    return new LatencyHistogram(LATENCY_SECONDS, LATENCY_NANOS, loops);
  }

  static LatencyHistogram ofRetryHints(int loops) {
    return new LatencyHistogram(RETRY_SECONDS, inNanos(RETRY_SECONDS), loops);
  }

  private static long[] inNanos(double[] bounds) {
    return Arrays.stream(bounds).mapToLong(seconds -> Math.round(seconds * 1e9)).toArray();
  }

  public void record(WorkerEventLoop loop, long nanos) {
    long[] row = rows[loop.index()];
    if (row.length == 0) {
      row = new long[bounds.length + 2];
      PerLoopCounters.publish(rows, loop.index(), row);
    }
    int bucket = 0;
    while (bucket < boundNanos.length && nanos > boundNanos[bucket]) {
      bucket++;
    }
    PerLoopCounters.add(row, bucket, 1);
    PerLoopCounters.add(row, row.length - 1, nanos / 1000);
  }

  /** A count for each bound, and one for the rest. */
  public long[] counts() {
    long[] counts = new long[bounds.length + 1];
    Arrays.setAll(counts, this::column);
    return counts;
  }

  /** The most seconds that a bucket takes, for any but the last. */
  public double bound(int bucket) {
    return bounds[bucket];
  }

  /** Estimates a quantile of latency, in seconds, from its buckets. NaN if they are empty. */
  public static double latencyAt(double quantile, long[] counts) {
    double rank = quantile * (double) Arrays.stream(counts).sum();
    double lower = 0;
    for (int i = 0; i < LATENCY_SECONDS.length && rank > 0; i++) {
      if (rank <= counts[i]) {
        return lower + (LATENCY_SECONDS[i] - lower) * rank / (double) counts[i];
      }
      rank -= (double) counts[i];
      lower = LATENCY_SECONDS[i];
    }
    return rank > 0 ? lower : Double.NaN;
  }

  long count() {
    long count = 0;
    for (int bucket = 0; bucket <= bounds.length; bucket++) {
      count += column(bucket);
    }
    return count;
  }

  private long column(int index) {
    long sum = 0;
    for (int loop = 0; loop < rows.length; loop++) {
      long[] row = PerLoopCounters.row(rows, loop);
      sum += row.length == 0 ? 0 : PerLoopCounters.cell(row, index);
    }
    return sum;
  }

  /** Adds this histogram to a metric, unless it has never been used. */
  void addTo(HistogramSnapshot.Builder metric, Labels labels) {
    long[] counts = counts();
    if (Arrays.stream(counts).sum() > 0) {
      double[] upper = Arrays.copyOf(bounds, counts.length);
      upper[bounds.length] = Double.POSITIVE_INFINITY;
      metric.dataPoint(
          HistogramSnapshot.HistogramDataPointSnapshot.builder()
              .labels(labels)
              .classicHistogramBuckets(ClassicHistogramBuckets.of(upper, counts))
              .sum(column(counts.length) / 1e6)
              .build());
    }
  }
}
