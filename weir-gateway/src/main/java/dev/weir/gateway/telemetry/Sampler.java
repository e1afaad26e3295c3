package dev.weir.gateway.telemetry;

import dev.weir.gateway.stream.RequestHead;
import dev.weir.policy.Observing;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Which requests get a span. A caller's {@code traceparent} is followed, so that traces stay whole,
 * but only so often. The lot is Weir's own, and not the trace's id, which a caller could choose.
 */
final class Sampler {
  private final double share;
  private final Ration followed;
  private final Collector collector;

  Sampler(Observing.Tracing settings, Collector collector) {
    this.share = settings.sample();
    this.followed = new Ration(settings.followPerSecond());
    this.collector = collector;
  }

  /** Null for a request that is not traced. */
  @Nullable Trace begin(RequestHead request, long now) {
    TraceParent parent = TraceParent.of(request);
    boolean sampled =
        parent == null ? drawn() : parent.isSampled() && (drawn() || followed.take(now));
    return sampled ? collector.begin(parent, now) : null;
  }

  private boolean drawn() {
    return ThreadLocalRandom.current().nextDouble() < share;
  }
}
