package dev.weir.gateway.telemetry;

import dev.weir.gateway.http.FilteringHeaderWriter;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.request.HostNormalizer;
import io.netty.util.AsciiString;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One request's span, under OpenTelemetry's conventions for an HTTP server. It has the route's
 * template and never the path or query, either of which may hold a token.
 */
final class ServerSpan implements SampledTrace {
  private static final AsciiString STATE = AsciiString.cached("tracestate");
  private static final Set<String> METHODS =
      Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY");

  private final OtlpExporter collector;
  private final Span span;
  private final boolean hasParent;

  ServerSpan(OtlpExporter collector, Span span, boolean hasParent) {
    this.collector = collector;
    this.span = span;
    this.hasParent = hasParent;
  }

  @Override
  public String id() {
    return span.getSpanContext().getTraceId();
  }

  /** A {@code tracestate} belongs to its trace, so a new trace leaves it behind. */
  @Override
  public HeaderWriter passOn(HeaderWriter head) {
    head.add(TraceParent.NAME, "00-" + id() + "-" + span.getSpanContext().getSpanId() + "-01");
    return new FilteringHeaderWriter(
        head,
        name ->
            HeaderNames.same(name, TraceParent.NAME)
                || (!hasParent && HeaderNames.same(name, STATE)));
  }

  @Override
  public void end(CompletedRequest served) {
    if (!collector.reserve()) {
      return;
    }
    describeRequest(served);
    describeOutcome(served);
    long start = TimeUnit.MILLISECONDS.toNanos(served.loop().epochMillisAt(served.startedAt()));
    span.end(start + served.loop().now() - served.startedAt(), TimeUnit.NANOSECONDS);
  }

  private void describeRequest(CompletedRequest served) {
    RequestHead request = served.request();
    boolean known = METHODS.contains(request.method());
    String template = served.ticket().context().template();
    span.updateName((known ? request.method() : "HTTP") + (template == null ? "" : " " + template));
    set("http.request.method", known ? request.method() : "_OTHER");
    set("http.route", template);
    set("url.scheme", request.from().secure() ? "https" : "http");
    set("network.protocol.version", request.version().number());
    set("server.address", HostNormalizer.normalize(request.host()));
    set("client.address", served.ticket().context().address().toString());
    set("weir.route", served.routeName());
    set("weir.request_id", served.id().toString());
  }

  private void describeOutcome(CompletedRequest served) {
    span.setAttribute("http.response.status_code", served.status());
    set("weir.outcome", served.outcome().label());
    RefusalDetails intervention = RefusalDetails.of(served);
    if (intervention != null) {
      set("resilience.policy", intervention.policy());
      set("resilience.triggered_by", intervention.triggeredBy(served));
      set("resilience.fallback", served.fallback() == null ? null : served.fallback().label());
    }
    boolean failed =
        served.outcome() == RequestOutcome.FAILED
            || (served.status() >= 500 && served.outcome() != RequestOutcome.REFUSED);
    if (intervention != null && served.outcome() != RequestOutcome.DEGRADED) {
      set("error.type", intervention.type().label);
    } else if (served.outcome() == RequestOutcome.FAILED) {
      set("error.type", RefusalDetails.RefusalType.UPSTREAM_FAILED.label);
    } else if (failed) {
      set("error.type", Integer.toString(served.status()));
    }
    if (failed) {
      span.setStatus(StatusCode.ERROR);
    }
  }

  private void set(String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      span.setAttribute(name, value);
    }
  }
}
