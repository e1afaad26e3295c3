package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.engine.cors.CorsPreflights;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.pipeline.ConfiguredFilter;
import dev.weir.gateway.pipeline.FilterChain;
import dev.weir.gateway.pipeline.FilterException;
import dev.weir.gateway.pipeline.PluginGuard;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.plugin.Action;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.Response;
import dev.weir.plugin.UpstreamRef;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Runs one request's filters, phase by phase, and does what each asks. A phase that no filter ends
 * hands back to its {@link Exchange}.
 */
final class FilterRunner implements ResponseSource {
  private enum FilterPhase {
    REQUEST,
    UPSTREAM_REQUEST,
    FAILURE
  }

  private final Exchange exchange;
  private final FilterChain chain;
  private final ExchangeFilterContext context;
  private FilterPhase phase = FilterPhase.REQUEST;
  private @Nullable ConfiguredFilter current;
  private int next;

  /** Kept apart, since a fallback's upstream request is filtered between two fallbacks. */
  private int nextFallback;

  private @Nullable Deadline timeout;

  /** The size of a body that a filter has read, and may hold while it waits. */
  private long bodyBytes;

  /** Set once a filter has thrown, so that the 500 does not meet the same fault. */
  private boolean pluginsFailed;

  FilterRunner(Exchange exchange, FilterChain chain) {
    this.exchange = exchange;
    this.chain = chain;
    this.context = new ExchangeFilterContext(exchange);
  }

  /** The filter that is running, or that the request is waiting for. */
  ConfiguredFilter current() {
    return requireNonNull(current);
  }

  void onRequest() {
    next = 0;
    run(FilterPhase.REQUEST);
  }

  void onUpstreamRequest() {
    next = 0;
    run(FilterPhase.UPSTREAM_REQUEST);
  }

  /** Goes on from the last fallback that was tried. */
  void onFailure() {
    run(FilterPhase.FAILURE);
  }

  void onResponse(OutgoingResponse response) {
    for (ConfiguredFilter filter : chain.onResponse()) {
      if (filter.guard() == null || !pluginsFailed) {
        current = filter;
        filter.run(exchange.loop, () -> filter.filter().onResponse(context, response));
      }
    }
  }

  void onComplete(int status) {
    for (ConfiguredFilter filter : chain.onComplete()) {
      current = filter;
      try {
        filter.run(exchange.loop, () -> filter.filter().onComplete(context, status));
      } catch (FilterException failure) {
        exchange.report(failure);
      }
    }
  }

  void skipPlugins() {
    pluginsFailed = true;
  }

  private void run(FilterPhase newPhase) {
    phase = newPhase;
    apply(Action.CONTINUE);
  }

  private void apply(Action first) {
    Action action = first;
    while (action instanceof Action.Continue) {
      current = nextFilter();
      if (current == null) {
        endPhase();
        return;
      }
      action = call(hook(current.filter()));
    }
    if (action instanceof Action.Respond respond) {
      respond(respond.response());
    } else if (action instanceof Action.Await<?> await) {
      await(await);
    } else if (action instanceof Action.ReadBody read) {
      readBody(read);
    } else {
      forward(((Action.Forward) action).upstream());
    }
  }

  private @Nullable ConfiguredFilter nextFilter() {
    if (phase == FilterPhase.FAILURE) {
      return nextFallback < chain.onFailure().length ? chain.onFailure()[nextFallback++] : null;
    }
    ConfiguredFilter[] filters =
        phase == FilterPhase.REQUEST ? chain.onRequest() : chain.onUpstreamRequest();
    while (next < filters.length) {
      ConfiguredFilter filter = filters[next++];
      if (applies(filter)) {
        return filter;
      }
    }
    return null;
  }

  /**
   * A preflight that Weir answers has no credentials for a plugin to check. Another proxy that asks
   * for a decision has no body for the built-in filters to read.
   */
  private boolean applies(ConfiguredFilter filter) {
    return filter.guard() != null
        ? !(exchange.route.answersPreflights && CorsPreflights.isPreflight(exchange.ticket))
        : phase != FilterPhase.REQUEST || exchange.mode.sendsBody();
  }

  private Callable<Action> hook(Filter filter) {
    return switch (phase) {
      case REQUEST -> () -> filter.onRequest(context);
      case UPSTREAM_REQUEST -> {
        OutgoingRequest request = exchange.upstream.outgoing();
        yield () -> filter.onUpstreamRequest(context, request);
      }
      case FAILURE -> {
        Failure failure = exchange.upstream.describeFailure();
        yield () -> filter.onFailure(context, failure);
      }
    };
  }

  private Action call(Callable<Action> code) {
    ConfiguredFilter filter = current();
    PluginGuard guard = filter.guard();
    if (guard != null && guard.blocks(exchange.loop.now())) {
      return new Action.Await<>(guard.callOffLoop(code), new PassThroughContinuation());
    }
    return checked(filter.call(exchange.loop, code));
  }

  private Action checked(@Nullable Action action) {
    if (action == null || (action instanceof Action.Forward && phase != FilterPhase.FAILURE)) {
      throw new FilterException(
          current().name(),
          new IllegalStateException("It must give an Action, and forwardTo only in onFailure"));
    }
    return action;
  }

  private void endPhase() {
    switch (phase) {
      case REQUEST -> exchange.run();
      case UPSTREAM_REQUEST -> exchange.serve();
      case FAILURE -> exchange.giveUp();
    }
  }

  private void respond(Response response) {
    if (phase == FilterPhase.REQUEST && response.status() == 401) {
      exchange.ticket.rejectCredentials();
      exchange.resumeWith(response);
      return;
    }
    if (phase == FilterPhase.FAILURE) {
      exchange.degrade(current().fallbackKind());
    }
    RequestOutcome outcome =
        phase == FilterPhase.FAILURE
            ? RequestOutcome.ALLOWED
            : RequestOutcome.ofFilterStatus(response.status());
    FilterResponseSender.send(
        exchange, ProblemResponse.withRequestId(response, exchange.id()), outcome);
  }

  private void forward(UpstreamRef upstream) {
    if (exchange.upstream.maySend()) {
      exchange.upstream.divertTo(upstream.name(), exchange.config.upstream(upstream));
    } else {
      apply(Action.CONTINUE);
    }
  }

  private void readBody(Action.ReadBody read) {
    RequestHead request = exchange.request;
    if (!exchange.mode.holdsBody()
        || !exchange.body.isWhole()
        || (request.hasBody() && request.isGrpc())
        || request.contentLength() > exchange.route.maxBufferBytes) {
      apply(checked(read.otherwise()));
      return;
    }
    new BodyCollector(exchange) {
      @Override
      void onWhole() {
        byte[] body = exchange.body.bytes();
        bodyBytes = body.length;
        apply(call(() -> read.then().apply(body)));
      }

      @Override
      void onOverflow() {
        apply(checked(read.otherwise()));
      }
    }.collect();
  }

  private <T> void await(Action.Await<T> await) {
    if (await.stage() instanceof CompletableFuture<T> future
        && future.isDone()
        && !future.isCompletedExceptionally()) {
      resume(await, future.join());
      return;
    }
    WorkerEventLoop loop = exchange.loop;
    ConfiguredFilter filter = current();
    exchange.await(this);
    if (filter.guard() != null) {
      timeout = loop.deadline(() -> exchange.guard(this::onTimeout));
      timeout.set(loop.now() + filter.call(loop, filter.filter()::timeout).toNanos());
    }
    await
        .stage()
        .whenComplete(
            (value, failure) ->
                loop.execute(() -> exchange.guard(() -> onReady(await, value, failure))));
  }

  private <T> void onReady(Action.Await<T> await, T value, @Nullable Throwable failure) {
    if (exchange.isSettled()) {
      return;
    }
    cancel();
    exchange.loop.nanos();
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof RejectedExecutionException) {
      exchange.respond(ProblemResponse.OVERLOADED, RequestOutcome.OVERLOADED);
    } else if (failure != null) {
      throw new FilterException(current().name(), requireNonNullElse(cause, failure));
    } else {
      resume(await, value);
    }
  }

  private <T> void resume(Action.Await<T> await, T value) {
    apply(
        await.then() instanceof PassThroughContinuation
            ? checked((Action) value)
            : call(() -> await.then().apply(value)));
  }

  private void onTimeout() {
    requireNonNull(current().guard())
        .warn("did not resume a request on route '" + exchange.route.name + "' within its timeout");
    exchange.respond(ProblemResponse.FILTER_TIMED_OUT, RequestOutcome.FAILED);
  }

  @Override
  public long heldBytes() {
    return bodyBytes;
  }

  @Override
  public void cancel() {
    if (timeout != null) {
      timeout.cancel();
      timeout = null;
    }
  }

  /** Follows a call off the loop, whose result is the action itself. */
  private static final class PassThroughContinuation implements Action.Step<Action> {
    @Override
    public Action apply(Action action) {
      return action;
    }
  }
}
