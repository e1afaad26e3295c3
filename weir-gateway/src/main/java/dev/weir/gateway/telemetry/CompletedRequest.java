package dev.weir.gateway.telemetry;

import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.transport.WorkerEventLoop;
import org.jspecify.annotations.Nullable;

/**
 * A request that has just ended, at its loop's present time.
 *
 * @param status 499 if the client left before any response
 * @param fallback the kind that answered, if one did
 * @param id its {@code X-Request-Id}
 */
public record CompletedRequest(
    RequestHead request,
    Ticket ticket,
    WorkerEventLoop loop,
    long startedAt,
    int status,
    RequestOutcome outcome,
    @Nullable FallbackKind fallback,
    CharSequence id,
    @Nullable SampledTrace trace) {

  /** Empty for none. */
  String routeName() {
    CompiledRoute route = ticket.route();
    return route == null ? "" : route.route().name();
  }

  /** Its own trace's id or, if it has no span here, its client's. */
  @Nullable String traceId() {
    if (trace != null) {
      return trace.id();
    }
    TraceParent parent = TraceParent.of(request);
    return parent == null ? null : parent.traceId();
  }
}
