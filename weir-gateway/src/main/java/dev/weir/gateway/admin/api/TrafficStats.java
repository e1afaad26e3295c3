package dev.weir.gateway.admin.api;

import dev.weir.gateway.metrics.LatencyHistogram;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.json.StructuredOutput;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Requests by how they ended and how long they took. Immutable. */
final class TrafficStats {
  /** The outcomes, in as few kinds as a chart can show. */
  enum OutcomeGroup {
    ALLOWED,
    REFUSED,
    SHED,
    DEGRADED,
    FAILED,
    OTHER;

    static OutcomeGroup of(RequestOutcome outcome) {
      return switch (outcome) {
        case ALLOWED -> ALLOWED;
        case REFUSED, UNAUTHENTICATED, DENIED -> REFUSED;
        case DEGRADED -> DEGRADED;
        case FAILED -> FAILED;
        default -> outcome.isOutage() ? SHED : OTHER;
      };
    }

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final OutcomeGroup[] OUTCOME_GROUPS = OutcomeGroup.values();

  static final TrafficStats NONE =
      new TrafficStats(new long[OUTCOME_GROUPS.length], new long[LatencyHistogram.LATENCY_BUCKETS]);

  private final long[] counts;
  private final long[] durations;

  private TrafficStats(long[] counts, long[] durations) {
    this.counts = counts;
    this.durations = durations;
  }

  /** All that a meter has counted. */
  static TrafficStats of(@Nullable RouteMeter meter) {
    if (meter == null || meter.requests() == 0) {
      return NONE;
    }
    long[] counts = new long[OUTCOME_GROUPS.length];
    meter.forEachOutcome((outcome, count) -> counts[OutcomeGroup.of(outcome).ordinal()] += count);
    return new TrafficStats(counts, meter.durations());
  }

  TrafficStats plus(TrafficStats other) {
    return new TrafficStats(sum(counts, other.counts, 1), sum(durations, other.durations, 1));
  }

  TrafficStats since(TrafficStats earlier) {
    return new TrafficStats(sum(counts, earlier.counts, -1), sum(durations, earlier.durations, -1));
  }

  long count(OutcomeGroup group) {
    return counts[group.ordinal()];
  }

  long requests() {
    return Arrays.stream(counts).sum();
  }

  /** Null if there are no requests. */
  @Nullable Double millisAt(double quantile) {
    double seconds = LatencyHistogram.latencyAt(quantile, durations);
    return Double.isNaN(seconds) ? null : Math.round(seconds * 1e5) / 100.0;
  }

  StructuredOutput counts() {
    StructuredOutput outline = new StructuredOutput();
    for (OutcomeGroup group : OUTCOME_GROUPS) {
      outline.with(group.label(), count(group));
    }
    return outline;
  }

  private static long[] sum(long[] one, long[] other, int sign) {
    long[] sum = new long[one.length];
    Arrays.setAll(sum, i -> one[i] + sign * other[i]);
    return sum;
  }
}
