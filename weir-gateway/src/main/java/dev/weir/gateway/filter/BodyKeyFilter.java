package dev.weir.gateway.filter;

import dev.weir.engine.admission.Ticket;
import dev.weir.engine.cors.CorsPreflights;
import dev.weir.gateway.bodykey.BodyKeyCondition;
import dev.weir.gateway.bodykey.BodyKeyExtractor;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHead;
import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Reads a request's body before its limits are asked, because one takes its key from there. */
record BodyKeyFilter(BodyKeyCondition condition, BodyKeyExtractor keys, long maxBufferBytes)
    implements Filter {
  private static final Action TOO_LARGE =
      Action.respond(ProblemResponse.KEY_OUT_OF_REACH.forFilter());

  /** A body that waits for another thread. It is dropped if its request ends first. */
  private record QueuedBody(AtomicReference<byte @Nullable []> body) {}

  @Override
  public Action onRequest(FilterContext context) {
    BuiltInFilterContext gateway = BuiltInFilterContext.of(context);
    RequestHead request = gateway.head();
    Ticket ticket = gateway.ticket();
    BodyKeyCondition.LimitKind need =
        CorsPreflights.isPreflight(ticket)
            ? BodyKeyCondition.LimitKind.NONE
            : condition.of(request, ticket.context().target());
    if (need == BodyKeyCondition.LimitKind.NONE) {
      return Action.CONTINUE;
    }
    boolean enforced = need == BodyKeyCondition.LimitKind.ENFORCED;
    Action outOfReach = enforced ? TOO_LARGE : Action.CONTINUE;
    ticket.context().setBodyValues(keys.unclear());
    // A stream may not end until it has a response, and a limit in shadow must not hold one up.
    if (request.hasBody() && (request.isGrpc() || (!enforced && request.contentLength() < 0))) {
      return Action.CONTINUE;
    }
    return Action.readBody(body -> search(gateway, body, outOfReach), outOfReach);
  }

  private Action search(BuiltInFilterContext context, byte[] body, Action outOfReach) {
    RequestHead request = context.head();
    Action.Step<Optional<Map<String, List<String>>>> adopt =
        values -> {
          values.ifPresent(context.ticket().context()::setBodyValues);
          return values.isPresent() ? Action.CONTINUE : outOfReach;
        };
    if (BodyKeyExtractor.isQuick(request.headers(), body)) {
      return Action.await(CompletableFuture.completedFuture(read(request, body)), adopt);
    }
    QueuedBody unread = new QueuedBody(new AtomicReference<>(body));
    context.setState(unread);
    return Action.await(
        context
            .runBlocking(() -> read(request, unread.body.getAndSet(null)))
            .exceptionally(error -> Optional.of(keys.unclear())),
        adopt);
  }

  private Optional<Map<String, List<String>>> read(RequestHead request, byte @Nullable [] body) {
    return Optional.ofNullable(
        body == null ? null : keys.read(request.target(), request.headers(), body, maxBufferBytes));
  }

  @Override
  public void onComplete(FilterContext context, int status) {
    QueuedBody unread = context.state(QueuedBody.class);
    if (unread != null) {
      unread.body.set(null);
    }
  }
}
