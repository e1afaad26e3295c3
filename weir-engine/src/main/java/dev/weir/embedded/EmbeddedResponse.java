package dev.weir.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.AttemptResult;
import dev.weir.response.RateLimitHeaderValues;
import dev.weir.response.RefusalTemplate;
import dev.weir.response.ResponseTemplate;
import dev.weir.response.StandardRefusal;
import dev.weir.response.TextSink;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An answer that Weir gives in place of the application, as the gateway would.
 *
 * @param body its bytes, one in each char
 */
public record EmbeddedResponse(int status, Map<String, String> headers, String body) {
  public byte[] bytes() {
    return body.getBytes(ISO_8859_1);
  }

  static @Nullable EmbeddedResponse of(EmbeddedCall flight) {
    Ticket ticket = flight.ticket;
    EmbeddedPolicy.Replies replies = flight.edition.replies(ticket);
    if (flight.step() == Ticket.Step.FORWARD) {
      ResponseTemplate respond = replies.respond();
      return respond == null ? null : send(flight, respond, "allowed", headerMap());
    }
    Map<String, String> headers = headerMap();
    ResponseTemplate fallback = replies.fallback();
    if (flight.step() == Ticket.Step.FALL_BACK && fallback != null) {
      flight.weir.observer().fellBack(flight.routeName(), "respond");
      headers.put("Weir-Fallback", "respond");
      return send(flight, fallback, "degraded", headers);
    }
    flight.noFallbackAnswered();
    ResponseTemplate refusal = flight.edition.refusal(ticket);
    long seconds = ticket.retryAfterSeconds();
    if (ticket.reason() == Ticket.Reason.MAINTENANCE && refusal.status() == 503) {
      seconds = StandardRefusal.GUESSED_RETRY_SECONDS;
    }
    if (seconds >= 0) {
      headers.put("Retry-After", Long.toString(seconds));
      flight.weir.observer().toldToRetry(seconds);
    }
    return send(flight, refusal, flight.refusalLabel(), headers);
  }

  static void forEachHeader(EmbeddedCall flight, BiConsumer<String, String> set) {
    Ticket ticket = flight.ticket;
    EmbeddedPolicy edition = flight.edition;
    int tightest = ticket.tightest();
    if (tightest >= 0 && edition.plainHeaders) {
      long decidedAt = flight.weir.clock.epochMillisAt(ticket.decidedAt());
      set.accept("X-RateLimit-Limit", Long.toString(ticket.rateAt(tightest).burst()));
      set.accept("X-RateLimit-Remaining", Long.toString(ticket.remainingAt(tightest)));
      set.accept(
          "X-RateLimit-Reset", Long.toString(RateLimitHeaderValues.reset(ticket, decidedAt)));
    }
    if (tightest >= 0 && edition.ietfHeaders) {
      set.accept(
          "RateLimit-Policy",
          written(ink -> RateLimitHeaderValues.policies(ticket, edition.names, ink)));
      set.accept(
          "RateLimit", written(ink -> RateLimitHeaderValues.standings(ticket, edition.names, ink)));
    }
    edition.replies(ticket).headers().forEach(set);
  }

  private static Map<String, String> headerMap() {
    return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  }

  private static EmbeddedResponse send(
      EmbeddedCall flight, ResponseTemplate wording, String outcome, Map<String, String> headers) {
    if (wording.type() != null) {
      headers.put("Content-Type", wording.type());
    }
    forEachHeader(flight, headers::put);
    wording.fields().forEach(field -> headers.put(field.name(), render(field.value(), flight)));
    EmbeddedResponse answer =
        new EmbeddedResponse(wording.status(), headers, render(wording.body(), flight));
    flight.end(AttemptResult.Cause.RESPONDED, wording.status(), outcome);
    return answer;
  }

  private static String render(RefusalTemplate template, EmbeddedCall flight) {
    return written(ink -> template.write(flight.ticket, flight.edition.names, ink));
  }

  private static String written(Consumer<TextSink> writer) {
    StringInk ink = new StringInk(new StringBuilder());
    writer.accept(ink);
    return ink.text.toString();
  }

  private record StringInk(StringBuilder text) implements TextSink {
    @Override
    public TextSink add(char c) {
      text.append(c);
      return this;
    }

    @Override
    public TextSink add(CharSequence more) {
      text.append(more);
      return this;
    }

    @Override
    public TextSink add(long number) {
      text.append(number);
      return this;
    }

    @Override
    public int length() {
      return text.length();
    }
  }
}
