package dev.weir.gateway.filter;

import dev.weir.engine.admission.Ticket;
import dev.weir.gateway.fallback.queue.WriteQueue;
import dev.weir.gateway.http.RequestHead;
import dev.weir.plugin.Action;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.Response;
import java.util.concurrent.CompletableFuture;

/** The {@code queue} fallback: reads a write to its end, and gives 202 once the broker has it. */
record QueueFallbackFilter(WriteQueue queue) implements Filter {
  @Override
  public Action onFailure(FilterContext context, Failure failure) {
    BuiltInFilterContext gateway = BuiltInFilterContext.of(context);
    RequestHead request = gateway.head();
    // A connection's login cannot be queued with a write, which the server would then refuse.
    if (request.isSafe()
        || request.isGrpc()
        || !failure.canResend()
        || gateway.reliesOnConnectionLogin()
        || !queue.accepts(request)) {
      return Action.CONTINUE;
    }
    return Action.readBody(body -> enqueue(gateway, body), Action.CONTINUE);
  }

  private Action enqueue(BuiltInFilterContext context, byte[] body) {
    Ticket ticket = context.ticket();
    CompletableFuture<Action> offered = new CompletableFuture<>();
    queue.offer(
        context.head(),
        body,
        ticket.context().address(),
        ticket.context().clientName(),
        context.requestId(),
        ticket.context(),
        context.loop(),
        id ->
            offered.complete(
                id == null
                    ? Action.CONTINUE
                    : Action.respond(Response.json(202, "{\"id\":\"" + id + "\"}"))));
    return Action.await(offered, action -> action);
  }
}
