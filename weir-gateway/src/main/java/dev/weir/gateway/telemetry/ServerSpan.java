package dev.weir.gateway.telemetry;

import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.stream.FilteredHead;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.request.Hosts;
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
final class ServerSpan implements Trace {
  private static final AsciiString STATE = AsciiString.cached("tracestate");
  private static final Set<String> METHODS =
      Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY");

  private final Collector collector;
  private final Span span;
  private final boolean hasParent;

  ServerSpan(Collector collector, Span span, boolean hasParent) {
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
  public HeadWriter passOn(HeadWriter head) {
    head.add(TraceParent.NAME, "00-" + id() + "-" + span.getSpanContext().getSpanId() + "-01");
    return new FilteredHead(
        head,
        name -> Names.same(name, TraceParent.NAME) || (!hasParent && Names.same(name, STATE)));
  }

  @Override
  public void end(Served served) {
    if (!collector.reserve()) {
      return;
    }
    describeRequest(served);
    describeEnding(served);
    long start = TimeUnit.MILLISECONDS.toNanos(served.loop().epochMillisAt(served.startedAt()));
    span.end(start + served.loop().now() - served.startedAt(), TimeUnit.NANOSECONDS);
  }

  private void describeRequest(Served served) {
    RequestHead request = served.request();
    boolean known = METHODS.contains(request.method());
    String template = served.ticket().template();
    span.updateName((known ? request.method() : "HTTP") + (template == null ? "" : " " + template));
    set("http.request.method", known ? request.method() : "_OTHER");
    set("http.route", template);
    set("url.scheme", request.from().secure() ? "https" : "http");
    set("network.protocol.version", request.version().number());
    set("server.address", Hosts.normalize(request.host()));
    set("client.address", served.ticket().caller().toString());
    set("weir.route", served.routeName());
    set("weir.request_id", served.id().toString());
  }

  private void describeEnding(Served served) {
    span.setAttribute("http.response.status_code", served.status());
    set("weir.outcome", served.ending().label());
    Intervention intervention = Intervention.of(served);
    if (intervention != null) {
      set("resilience.policy", intervention.policy());
      set("resilience.triggered_by", intervention.triggeredBy(served));
      set("resilience.fallback", served.fallback() == null ? null : served.fallback().label());
    }
    boolean failed =
        served.ending() == Ending.FAILED
            || (served.status() >= 500 && served.ending() != Ending.REFUSED);
    if (intervention != null && served.ending() != Ending.DEGRADED) {
      set("error.type", intervention.type().label);
    } else if (served.ending() == Ending.FAILED) {
      set("error.type", Intervention.Type.UPSTREAM_FAILED.label);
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
