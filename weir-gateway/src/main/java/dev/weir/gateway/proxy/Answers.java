package dev.weir.gateway.proxy;

import dev.weir.answer.Refusal;
import dev.weir.engine.Ticket;
import dev.weir.gateway.answer.CrossOrigin;
import dev.weir.gateway.answer.RateLimitHeaders;
import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.FilteredHead;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.gateway.stream.Overrides;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.policy.Cors;
import io.netty.util.AsciiString;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes a route's answers to callers, each with the fields that Weir and the policy add. */
final class Answers {
  private static final AsciiString FALLBACK = AsciiString.cached("Weir-Fallback");

  private final Overrides responseHeaders;
  private final @Nullable CrossOrigin cors;

  Answers(Map<String, String> responseHeaders, @Nullable Cors cors) {
    this.responseHeaders = Overrides.of(CrossOrigin.exposing(responseHeaders));
    this.cors = cors == null ? null : new CrossOrigin(cors);
  }

  boolean answersPreflights() {
    return cors != null;
  }

  /** Answers a request that could not be read. */
  void reject(Problem problem, CallerStream caller) {
    Answer answer = problem.answer();
    answer.finish(responseHeaders.apply(answer.start(caller)), caller);
  }

  void relay(Exchange exchange, ResponseHead response) {
    HeadWriter head = exchange.caller.startResponse(response.status(), response.contentLength());
    if (!response.isInterim()) {
      head = dress(exchange, head);
      if (!response.headers().contains(Names.DATE)) {
        head.add(Names.DATE, exchange.loop.date());
      }
    }
    RateLimitHeaders limits = exchange.site.rateLimitHeaders;
    Fields fields = response.headers();
    for (int i = 0; i < fields.size(); i++) {
      AsciiString name = fields.name(i);
      if (!Forwarding.isPerHop(name) && !limits.replaces(exchange.ticket, name)) {
        head.add(name, fields.value(i));
      }
    }
    if (!response.isInterim()) {
      limits.write(exchange.ticket, exchange.loop, head);
    }
    head.end();
  }

  void send(Exchange exchange, ReplyPlan reply, Ending ending) {
    send(
        exchange,
        reply.answer(exchange.ticket, exchange.site.limitNames, exchange.loop),
        reply,
        ending);
  }

  void send(Exchange exchange, Answer answer, Ending ending) {
    send(exchange, answer, null, ending);
  }

  private void send(Exchange exchange, Answer plain, @Nullable ReplyPlan reply, Ending ending) {
    Ticket ticket = exchange.ticket;
    Loop loop = exchange.loop;
    boolean grpc = exchange.request.isGrpc();
    Answer answer = grpc ? Grpc.EMPTY_ANSWER : plain;
    HeadWriter head = answer.start(exchange.caller);
    if (reply != null) {
      reply.writeFields(ticket, exchange.site.limitNames, loop, head);
      head = reply.without(head);
    }
    head = dress(exchange, head);
    if (grpc) {
      head.add(Grpc.STATUS, ending == Ending.REFUSED ? Grpc.RESOURCE_EXHAUSTED : Grpc.UNAVAILABLE);
      head.add(Grpc.MESSAGE, plain.status().reasonPhrase());
    }
    exchange.site.rateLimitHeaders.write(ticket, loop, head);
    if (ending == Ending.REFUSED || (ending.isOutage() && plain.status().code() == 503)) {
      long hint = ticket.retryAfterSeconds();
      long seconds = hint < 0 && ending != Ending.REFUSED ? Refusal.GUESSED_RETRY_SECONDS : hint;
      if (seconds >= 0) {
        head.add(Names.RETRY_AFTER, seconds);
        exchange.site.meters.retryAfter().record(loop, TimeUnit.SECONDS.toNanos(seconds));
      }
    }
    answer.finish(head, exchange.caller);
  }

  /** Ends an answer that has begun, so that the caller cannot take it for whole. */
  void breakOff(Exchange exchange, Problem problem) {
    if (exchange.request.isGrpc()) {
      exchange.caller.sendEnd(
          new Fields()
              .add(Grpc.STATUS, Grpc.UNAVAILABLE)
              .add(Grpc.MESSAGE, problem.answer().status().reasonPhrase()));
    } else {
      exchange.caller.abort();
    }
  }

  /** Writes what goes on every answer, and gives the writer for the rest. */
  private HeadWriter dress(Exchange exchange, HeadWriter head) {
    HeadWriter rest = responseHeaders.apply(head);
    FallbackKind fallback = exchange.answeredBy();
    if (fallback != null) {
      rest.add(FALLBACK, fallback.label());
      rest = new FilteredHead(rest, name -> Names.same(name, FALLBACK));
    }
    return cors == null ? rest : cors.apply(exchange.request, exchange.ticket.preflight(), rest);
  }
}
