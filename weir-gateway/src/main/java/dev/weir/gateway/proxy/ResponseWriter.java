package dev.weir.gateway.proxy;

import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.gateway.filter.HeaderChanges;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.FilteringHeaderWriter;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.response.CompiledResponse;
import dev.weir.gateway.response.RateLimitHeaders;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.request.RequestIds;
import dev.weir.response.StandardRefusal;
import dev.weir.template.Placeholder;
import io.netty.util.AsciiString;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes an exchange's responses, each with the headers that Weir adds. Its filters come after. */
final class ResponseWriter {
  private static final AsciiString FALLBACK = AsciiString.cached("Weir-Fallback");

  private static final AsciiString WWW_AUTHENTICATE = AsciiString.cached("WWW-Authenticate");

  private ResponseWriter() {}

  /** Responds to a request that could not be read, and so has no exchange. */
  static void reject(ProblemResponse problem, HeaderChanges policyHeaders, ClientStream client) {
    String id = RequestIds.next();
    LocalResponse response = problem.toResponse(id);
    FilterHeaders headers = new FilterHeaders(new HeaderList());
    response.writeHeaders(headers, client.loop());
    headers.add(HeaderNames.REQUEST_ID, id);
    policyHeaders.applyTo(
        headers, each -> each.kind() == Placeholder.PlaceholderKind.REQUEST_ID ? id : null);
    HeaderWriter out = response.start(client);
    ForwardedHeaders.copyEndToEnd(headers.list(), out);
    out.end();
    response.sendBody(client);
  }

  /** Starts a response that a server or a filter has made. */
  static void relay(Exchange exchange, ResponseHead response) {
    if (response.isInterim()) {
      HeaderWriter out = exchange.client.startResponse(response.status(), response.contentLength());
      ForwardedHeaders.copyEndToEnd(response.headers(), out);
      out.end();
      return;
    }
    HeaderWriter head =
        exchange.response.startResponse(response.status(), response.contentLength());
    HeaderWriter out = markFallback(exchange, head);
    HeaderList headers = response.headers();
    if (!headers.contains(HeaderNames.DATE)) {
      out.add(HeaderNames.DATE, exchange.loop.date());
    }
    out.add(HeaderNames.REQUEST_ID, exchange.id());
    RateLimitHeaders limits = exchange.config.rateLimitHeaders;
    // Weir's allowance would contradict an upstream that has refused the request by its own.
    boolean addsLimits = response.status().code() != 429;
    for (int i = 0; i < headers.size(); i++) {
      AsciiString name = headers.name(i);
      if (!ForwardedHeaders.isPerHop(name)
          && !HeaderNames.same(name, HeaderNames.REQUEST_ID)
          && !(addsLimits && limits.replaces(exchange.ticket.decision(), name))) {
        out.add(name, headers.value(i));
      }
    }
    if (addsLimits) {
      limits.write(exchange.ticket.decision(), exchange.loop, out);
    }
    head.end();
  }

  /** Sends a whole response of Weir's own, with the headers of {@code written} if it has any. */
  static void send(
      Exchange exchange,
      LocalResponse plain,
      @Nullable CompiledResponse written,
      RequestOutcome outcome) {
    AdmissionDecision decision = exchange.ticket.decision();
    WorkerEventLoop loop = exchange.loop;
    int status = plain.status().code();
    boolean grpc = exchange.expectsGrpcStatus(status);
    LocalResponse response = grpc ? GrpcStatus.emptyResponse(exchange.request) : plain;
    HeaderWriter out = response.start(exchange.response);
    if (written != null) {
      written.writeHeaders(exchange.responseValues(), out);
      out = written.without(out);
    }
    out = markFallback(exchange, out);
    out.add(HeaderNames.REQUEST_ID, exchange.id());
    if (grpc) {
      boolean refused = outcome == RequestOutcome.REFUSED;
      out.add(GrpcStatus.STATUS, refused ? GrpcStatus.RESOURCE_EXHAUSTED : GrpcStatus.code(status));
      out.add(GrpcStatus.MESSAGE, plain.status().reasonPhrase());
    }
    exchange.config.rateLimitHeaders.write(decision, loop, out);
    String challenge = exchange.ticket.challenge();
    if (challenge != null) {
      out.add(WWW_AUTHENTICATE, challenge);
    }
    if (outcome == RequestOutcome.REFUSED || (outcome.isOutage() && status == 503)) {
      writeRetryAfter(exchange, outcome, out);
    }
    response.finish(out, exchange.response);
  }

  private static void writeRetryAfter(Exchange exchange, RequestOutcome outcome, HeaderWriter out) {
    long hint = exchange.ticket.decision().retryAfterSeconds();
    long seconds =
        hint < 0 && outcome != RequestOutcome.REFUSED
            ? StandardRefusal.GUESSED_RETRY_SECONDS
            : hint;
    if (seconds >= 0) {
      out.add(HeaderNames.RETRY_AFTER, seconds);
      exchange.config.meters.retryAfter().record(exchange.loop, TimeUnit.SECONDS.toNanos(seconds));
    }
  }

  /** Ends a response that has begun, so that the client cannot take it for whole. */
  static void breakOff(Exchange exchange, ProblemResponse problem) {
    if (exchange.request.isGrpc()) {
      exchange.client.sendEnd(
          new HeaderList()
              .add(GrpcStatus.STATUS, GrpcStatus.code(problem.status()))
              .add(GrpcStatus.MESSAGE, problem.toResponse().status().reasonPhrase()));
    } else {
      exchange.client.abort();
    }
  }

  /** Gives the writer for the other headers. */
  private static HeaderWriter markFallback(Exchange exchange, HeaderWriter out) {
    FallbackKind fallback = exchange.fallbackKind();
    if (fallback == null) {
      return out;
    }
    out.add(FALLBACK, fallback.label());
    return new FilteringHeaderWriter(out, name -> HeaderNames.same(name, FALLBACK));
  }
}
