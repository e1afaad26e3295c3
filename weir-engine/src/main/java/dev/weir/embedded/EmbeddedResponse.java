package dev.weir.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.AttemptResult;
import dev.weir.response.RateLimitHeaderValues;
import dev.weir.response.ResponsePlaceholderValues;
import dev.weir.response.ResponseTemplate;
import dev.weir.response.StandardRefusal;
import dev.weir.response.StringSink;
import dev.weir.response.TextSink;
import dev.weir.template.PlaceholderValues;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A response that Weir gives in place of the application, as the gateway would.
 *
 * @param body its bytes, one in each char
 */
public record EmbeddedResponse(int status, Map<String, String> headers, String body) {
  public byte[] bytes() {
    return body.getBytes(ISO_8859_1);
  }

  static @Nullable EmbeddedResponse of(EmbeddedCall call) {
    Ticket ticket = call.ticket;
    EmbeddedPolicy.RouteResponses responses = call.policy.responses(ticket);
    if (call.action() == Ticket.NextAction.FORWARD) {
      ResponseTemplate respond = responses.respond();
      return respond == null ? null : send(call, respond, "allowed", headerMap());
    }
    Map<String, String> headers = headerMap();
    ResponseTemplate fallback = responses.fallback();
    if (call.action() == Ticket.NextAction.FALL_BACK && fallback != null) {
      call.engine.observer().fellBack(call.routeName(), "respond");
      headers.put("Weir-Fallback", "respond");
      return send(call, fallback, "degraded", headers);
    }
    call.noFallbackResponded();
    ResponseTemplate refusal = call.policy.refusals.of(ticket);
    String challenge = ticket.challenge();
    if (challenge != null) {
      headers.put("WWW-Authenticate", challenge);
    }
    long seconds = ticket.decision().retryAfterSeconds();
    if (ticket.decision().reason() == RefusalReason.MAINTENANCE && refusal.status() == 503) {
      seconds = StandardRefusal.GUESSED_RETRY_SECONDS;
    }
    if (seconds >= 0) {
      headers.put("Retry-After", Long.toString(seconds));
      call.engine.observer().toldToRetry(seconds);
    }
    return send(call, refusal, call.refusalLabel(), headers);
  }

  static void forEachHeader(EmbeddedCall call, BiConsumer<String, String> set) {
    AdmissionDecision decision = call.ticket.decision();
    EmbeddedPolicy embedded = call.policy;
    int tightest = decision.tightest();
    if (tightest >= 0 && embedded.plainHeaders) {
      long decidedAt = call.engine.clock.epochMillisAt(decision.decidedAt());
      set.accept("X-RateLimit-Limit", Long.toString(decision.rateAt(tightest).burst()));
      set.accept("X-RateLimit-Remaining", Long.toString(decision.remainingAt(tightest)));
      set.accept(
          "X-RateLimit-Reset", Long.toString(RateLimitHeaderValues.reset(decision, decidedAt)));
    }
    if (tightest >= 0 && embedded.ietfHeaders) {
      set.accept(
          "RateLimit-Policy",
          written(sink -> RateLimitHeaderValues.policies(decision, embedded.names, sink)));
      set.accept(
          "RateLimit",
          written(sink -> RateLimitHeaderValues.remaining(decision, embedded.names, sink)));
    }
    setAll(embedded.responses(call.ticket).headers(), call.ticket.context(), set);
  }

  private static void setAll(
      List<ResponseTemplate.HeaderTemplate> headers,
      PlaceholderValues values,
      BiConsumer<String, String> set) {
    for (ResponseTemplate.HeaderTemplate header : headers) {
      String value = header.value().headerValue(values);
      if (value != null) {
        set.accept(header.name(), value);
      }
    }
  }

  private static Map<String, String> headerMap() {
    return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  }

  private static EmbeddedResponse send(
      EmbeddedCall call, ResponseTemplate template, String outcome, Map<String, String> headers) {
    if (template.type() != null) {
      headers.put("Content-Type", template.type());
    }
    headers.put("X-Request-Id", call.ticket.context().requestId());
    forEachHeader(call, headers::put);
    ResponsePlaceholderValues values =
        new ResponsePlaceholderValues(call.ticket, call.policy.names);
    setAll(template.headerTemplates(), values, headers::put);
    String body = written(sink -> values.writeBody(template.body(), sink));
    EmbeddedResponse response = new EmbeddedResponse(template.status(), headers, body);
    call.end(AttemptResult.AttemptEnd.RESPONDED, template.status(), outcome);
    return response;
  }

  private static String written(Consumer<TextSink> writer) {
    StringSink sink = new StringSink();
    writer.accept(sink);
    return sink.toString();
  }
}
