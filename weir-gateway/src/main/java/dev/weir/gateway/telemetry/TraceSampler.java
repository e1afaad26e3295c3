package dev.weir.gateway.telemetry;

import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.logging.LogRateLimiter;
import dev.weir.policy.TelemetrySettings;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Which requests get a span. A client's {@code traceparent} is followed, so that traces stay whole,
 * but only so often. The lot is Weir's own, and not the trace's id, which a client could choose.
 */
final class TraceSampler {
  private final double share;
  private final LogRateLimiter followed;
  private final OtlpExporter collector;

  TraceSampler(TelemetrySettings.TracingSettings settings, OtlpExporter collector) {
    this.share = settings.sample();
    this.followed = new LogRateLimiter(settings.followPerSecond(), Duration.ofSeconds(1));
    this.collector = collector;
  }

  /** Null for a request that is not traced. */
  @Nullable SampledTrace begin(RequestHead request, long now) {
    TraceParent parent = TraceParent.of(request);
    boolean sampled =
        parent == null ? drawn() : parent.isSampled() && (drawn() || followed.take(now));
    return sampled ? collector.begin(parent, now) : null;
  }

  private boolean drawn() {
    return ThreadLocalRandom.current().nextDouble() < share;
  }
}
