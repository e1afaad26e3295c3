package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.admission.UpstreamSlotRequest;
import dev.weir.engine.cors.CorsPreflights;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.http.ResponseSink;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.pipeline.ConfiguredFilter;
import dev.weir.gateway.pipeline.FilterChain;
import dev.weir.gateway.pipeline.FilterException;
import dev.weir.gateway.response.CompiledResponse;
import dev.weir.gateway.telemetry.CompletedRequest;
import dev.weir.gateway.telemetry.SampledTrace;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.plugin.Response;
import dev.weir.response.ResponsePlaceholderValues;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * One request, from its headers to the end of its response, on one loop. Its phases are:
 *
 * <ol>
 *   <li>{@link #begin}: checks that need nothing but the headers.
 *   <li>{@link #advance}: the ticket identifies the client, applies the access rules, pauses for
 *       the {@code onRequest} filters, and asks the limits, the cache, the breaker and the
 *       upstream's queue.
 *   <li>{@link #forward}: the {@code onUpstreamRequest} filters.
 *   <li>{@link #serve}: attempts at the upstream, or the route's own response.
 *   <li>{@link #fallBack}, if those fail: the {@code onFailure} filters, and then {@link #giveUp}.
 *   <li>{@link #relay} or {@link #respond}: the response, through the {@code onResponse} filters.
 *   <li>{@link #settle}, exactly once: refunds, metrics, logs and the {@code onComplete} filters.
 * </ol>
 */
final class Exchange implements Runnable {
  /** An exchange with its ticket and its attempt. */
  private static final int OWN_BYTES = 2048;

  /** What nginx logs for a client that left before any response. */
  private static final int HUNG_UP = 499;

  final RequestHead request;

  final WorkerEventLoop loop;
  final Ticket ticket;
  final CompiledConfig config;
  final RouteConfig route;
  final ExchangeMode mode;
  final RequestBody body;
  final UpstreamCall upstream = new UpstreamCall(this);
  final @Nullable SampledTrace trace;

  /** The client's stream, behind the route's {@code onResponse} filters if it has any. */
  final ResponseSink response;

  /** See {@link BuiltInFilterContext#headBeforePlugins}. */
  final @Nullable RequestHead beforePlugins;

  /** Replaced if the client leaves while other requests wait for its response. */
  ClientStream client;

  /** Null unless the route has a {@code cache}. */
  private final @Nullable CacheTransaction cache;

  private final @Nullable FilterRunner filters;
  private final @Nullable FilteredResponse filtered;
  private final long startedAt;

  /** Where the response is coming from, and where the request's body goes. */
  private @Nullable ResponseSource source;

  private @Nullable FallbackKind fallbackKind;
  private @Nullable Response rejection;

  /** The status of the response that has been started, or 0. */
  private int status;

  private boolean settled;

  /** Once set, the client's stream may be carrying its next request. */
  private boolean responseEnded;

  Exchange(CompiledConfig config, RequestHead request, ClientStream client, ExchangeMode mode) {
    this.mode = mode;
    this.config = config;
    this.request = request;
    this.client = client;
    this.loop = client.loop();
    this.startedAt = loop.now();
    this.ticket = mode.open(config, request, loop, this);
    this.route = config.route(ticket);
    this.trace = mode.trace(config, request, startedAt);
    this.body =
        new RequestBody(
            loop.budget(),
            route.maxBufferBytes,
            request.hasBody(),
            upstream.isRepeatable() || request.isGrpc() || route.usesHttp2);
    FilterChain chain = route.filters;
    this.filters = chain == null ? null : new FilterRunner(this, chain);
    this.filtered =
        chain == null || chain.onResponse().length == 0
            ? null
            : new FilteredResponse(this, requireNonNull(filters));
    this.response = filtered == null ? client : filtered;
    this.beforePlugins = route.pluginsShapeStoredResponses ? mode.beforePlugins(request) : null;
    this.cache =
        route.cache == null || request.isGrpc() || request.isWebSocket()
            ? null
            : new CacheTransaction(this, route.cache);
  }

  void start() {
    client.listen(new ClientEventListener(this));
    try {
      begin();
    } catch (Throwable cause) {
      onError(cause);
    }
  }

  private void begin() {
    if (!loop.budget().admitRequest(ticket.context().address(), OWN_BYTES + request.heapBytes())) {
      respond(ProblemResponse.OVERLOADED, RequestOutcome.OVERLOADED);
    } else if (mode instanceof ExchangeMode.AcmeChallenge challenge) {
      challenge.folder.serve(this);
    } else if (isTooLarge(request.contentLength())) {
      respond(ProblemResponse.BODY_TOO_LARGE, RequestOutcome.INVALID);
    } else if (!mode.sendsBody() || route.to.length == 0 || !config.forwardingLimits.stop(this)) {
      if (mode.sendsBody() && BodyPrefetch.suits(request, route)) {
        ticket.pauseForBody();
      }
      if (route.filters != null && route.filters.onRequest().length > 0 && mode.isNewRequest()) {
        ticket.pauseForFilters();
      }
      if (cache != null && mode.sendsBody()) {
        cache.begin();
      }
      advance(startedAt);
    }
  }

  /** What the ticket was waiting for has come. */
  @Override
  public void run() {
    if (!settled) {
      guard(() -> advance(loop.nanos()));
    }
  }

  private void advance(long now) {
    switch (ticket.advance(now)) {
      case PENDING -> {
        if (ticket.awaitsFilters()) {
          requireNonNull(filters).onRequest();
        } else if (ticket.awaitsCache()) {
          requireNonNull(cache).lookUp();
        } else if (ticket.awaitsForwardAuth()) {
          ForwardAuthCall.start(this);
        } else if (ticket.awaitsBody()) {
          new BodyPrefetch(this).start();
        }
      }
      case FORWARD -> {
        if (mode.servesItself(route)) {
          respond(LocalResponse.EMPTY, RequestOutcome.ALLOWED);
        } else if (ticket.route() == null) {
          respond(ProblemResponse.NO_ROUTE, RequestOutcome.UNROUTED);
        } else {
          forward(
              route.to.length == 0 ? null : route.to[ticket.context().splitIndex()],
              ticket.permits().slot());
        }
      }
      case FALL_BACK -> fallBack();
      case REFUSE -> refuse();
    }
  }

  /** The request has been admitted: to this upstream, or to a route that has none. */
  void forward(@Nullable UpstreamTarget to, @Nullable UpstreamSlotRequest admission) {
    if (to != null) {
      upstream.prepare(to, admission);
    }
    if (filters == null) {
      serve();
    } else {
      filters.onUpstreamRequest();
    }
  }

  void serve() {
    if (upstream.hasTarget()) {
      if (cache != null && !upstream.isDiverted()) {
        cache.onUpstreamRequest();
      }
      upstream.start();
    } else if (route.respond != null) {
      ticket.attemptEnded(AttemptResult.response(route.respond.status(), 0), loop.now());
      respond(route.respond, RequestOutcome.ALLOWED);
    } else {
      respond(ProblemResponse.NO_SERVER, RequestOutcome.FAILED);
    }
  }

  /** Tries the next fallback. */
  void fallBack() {
    if (settled) {
      return;
    }
    if (cache != null) {
      cache.onFailure();
    }
    if (filters != null && mode.triesAgain() && ticket.context().rules().mayFallBack()) {
      filters.onFailure();
    } else {
      giveUp();
    }
  }

  /** No fallback is left, so the client gets what it would have got anyway. */
  void giveUp() {
    if (!upstream.hasFailure()) {
      ticket.noFallbackResponded(loop.now());
      refuse();
    } else if (!sparesPreflight(RequestOutcome.FAILED)) {
      upstream.relayFailure();
    }
  }

  /**
   * Goes on from a pause. A rejection is the response, unless the address turns out to be over a
   * limit.
   */
  void resumeWith(@Nullable Response rejected) {
    rejection = rejected;
    run();
  }

  private void refuse() {
    RefusalReason reason = ticket.decision().reason();
    if (rejection != null && reason == RefusalReason.UNAUTHENTICATED) {
      FilterResponseSender.send(
          this,
          rejection,
          rejection.status() == 403 ? RequestOutcome.DENIED : RequestOutcome.UNAUTHENTICATED);
    } else {
      respond(config.refusals.of(ticket), RequestOutcome.of(reason));
    }
  }

  // Responses.

  /** Marks the response that is about to start as a fallback's. */
  void degrade(FallbackKind kind) {
    fallbackKind = kind;
    route.meter.fellBack(kind);
    upstream.dropFailure();
  }

  /** Starts a response that a server or a filter has made, or passes on an interim one. */
  void relay(ResponseHead head, ResponseSource from) {
    source = from;
    if (cache != null
        && from instanceof UpstreamAttempt attempt
        && attempt.primary
        && !head.isInterim()
        && cache.onUpstreamResponse(head, attempt)) {
      return;
    }
    ResponseWriter.relay(this, head);
    if (!head.isInterim()) {
      status = filtered == null ? head.status().code() : filtered.status();
      body.release();
    }
  }

  /** Passes on a part of a server's response, and takes over the buffer. */
  void relayData(ByteBuf data) {
    if (cache != null) {
      cache.onUpstreamData(data);
    }
    response.sendData(data);
  }

  /** Whether more of a server's response should be read now. */
  boolean takesData() {
    return response.isWritable() || (cache != null && cache.readsAhead());
  }

  /** Ends a relayed response. For gRPC, {@code verdict} is the status that its code stands for. */
  void relayEnd(HttpHeaders trailers, RequestOutcome outcome, int verdict) {
    if (cache != null && cache.onResponseEnd(trailers)) {
      return;
    }
    if (filtered != null) {
      filtered.endBody(trailers);
    }
    settle(outcome, verdict);
    responseEnded = true;
    client.sendEnd(trailers);
  }

  /** Ends in place of a challenge that an HTTP/2 client could not answer on the same connection. */
  void requireHttp1(int challengeStatus) {
    status = challengeStatus;
    settle(RequestOutcome.ALLOWED, status);
    responseEnded = true;
    client.requireHttp1();
  }

  /** Ends with one of Weir's own responses or, if another has begun, by breaking off. */
  void respond(ProblemResponse problem, RequestOutcome outcome) {
    if (hasResponseStarted()) {
      settle(outcome, status);
      ResponseWriter.breakOff(this, problem);
      responseEnded = true;
    } else if (!sparesPreflight(outcome)) {
      respond(problem.toResponse(id()), outcome);
    }
  }

  private void respond(CompiledResponse written, RequestOutcome outcome) {
    if (!sparesPreflight(outcome)) {
      settleOwn(written.status(), outcome);
      ResponseWriter.send(this, written.toResponse(responseValues(), loop), written, outcome);
      responseEnded = true;
    }
  }

  void respond(LocalResponse own, RequestOutcome outcome) {
    settleOwn(own.status().code(), outcome);
    ResponseWriter.send(this, own, null, outcome);
    responseEnded = true;
  }

  private boolean hasResponseStarted() {
    return filtered == null ? status != 0 : filtered.hasStarted();
  }

  /** A browser whose preflight fails never sends the request, so never reads why it would fail. */
  private boolean sparesPreflight(RequestOutcome outcome) {
    CompiledRoute compiled = ticket.route();
    boolean spared =
        CorsPreflights.isPreflight(ticket)
            && outcome.isOutage()
            && compiled != null
            && CorsPreflights.setsCors(compiled.route());
    if (spared) {
      respond(LocalResponse.NO_CONTENT, RequestOutcome.ALLOWED);
    }
    return spared;
  }

  // The end.

  private void settleOwn(int ownStatus, RequestOutcome outcome) {
    status = ownStatus;
    mode.decided(this, outcome, status);
    settle(outcome, status);
  }

  /** Runs before the response ends, so that the client's next request sees any refund. */
  private void settle(RequestOutcome outcome, int verdict) {
    if (settled) {
      return;
    }
    settled = true;
    if (source != null) {
      source.cancel();
      source = null;
    }
    if (filtered != null) {
      filtered.abortBody();
    }
    if (cache != null) {
      cache.close(outcome);
    }
    upstream.end();
    body.release();
    long now = loop.now();
    ticket.finish(verdict, now);
    if (mode.isNewRequest()) {
      record(outcome, now);
    }
    if (filters != null) {
      filters.onComplete(status);
    }
  }

  /** Tells the metrics and the logs of the request. */
  private void record(RequestOutcome outcome, long now) {
    RequestOutcome counted =
        fallbackKind != null && outcome == RequestOutcome.ALLOWED
            ? RequestOutcome.DEGRADED
            : outcome;
    int shown = status == 0 ? HUNG_UP : status;
    route.meter.record(loop, shown, counted, now - startedAt);
    if (trace != null || config.telemetry.logs()) {
      config.telemetry.served(
          new CompletedRequest(
              request, ticket, loop, startedAt, shown, counted, fallbackKind, id(), trace));
    }
  }

  /** The client has gone. Either side may end a WebSocket. */
  void onHangUp() {
    if (cache != null && cache.outlivesClient()) {
      client = new DiscardingClientStream(loop);
    } else {
      endWithoutClient();
    }
  }

  void endWithoutClient() {
    responseEnded = true;
    if (source != null) {
      source.onClientLeft();
    }
    if (!upstream.hasReachedServer() && source != null && source.isWaiting()) {
      ticket.noFallbackResponded(loop.now());
    }
    boolean upgraded = status == 101;
    settle(upgraded ? RequestOutcome.ALLOWED : RequestOutcome.CANCELLED, upgraded ? status : 0);
  }

  /**
   * Runs a step that a timer or another thread has resumed, whose failure nobody else would see.
   */
  void guard(Runnable step) {
    UnexpectedErrorLog.run(step, this::onError);
  }

  /** The one place where an unexpected exception ends a request. */
  void onError(Throwable cause) {
    report(cause);
    if (filters != null) {
      filters.skipPlugins();
    }
    if (!responseEnded) {
      UnexpectedErrorLog.run(
          () -> respond(ProblemResponse.INTERNAL_ERROR, RequestOutcome.FAILED),
          again -> client.abort());
    }
    responseEnded = true;
    if (filtered != null) {
      filtered.abortBody();
    }
    // In case it was settling that threw.
    ticket.finish(ProblemResponse.INTERNAL_ERROR.status(), loop.now());
  }

  void report(Throwable cause) {
    String where = "route '" + route.name + "'";
    if (cause instanceof FilterException failure) {
      loop.failures()
          .report(
              "The filter '" + failure.filter() + "' on " + where,
              requireNonNull(failure.getCause()));
    } else {
      loop.failures().report("A request on " + where, cause);
    }
  }

  // What its parts ask of it.

  /** Names what the response will come from, which is cancelled if the request ends first. */
  void await(@Nullable ResponseSource next) {
    source = next;
  }

  @Nullable ResponseSource source() {
    return source;
  }

  @Nullable UpstreamAttempt relayedAttempt() {
    return source instanceof UpstreamAttempt attempt ? attempt : null;
  }

  /** Whether the response is the upstream's own, just now or as the cache has kept it. */
  boolean relaysUpstream() {
    return source instanceof UpstreamAttempt
        || (cache != null && cache.isServedFromStore() && !settled);
  }

  ConfiguredFilter currentFilter() {
    return requireNonNull(filters).current();
  }

  @Nullable FallbackKind fallbackKind() {
    return fallbackKind;
  }

  /** Whether so many bytes from the client are more body than the route allows. */
  boolean isTooLarge(long bytes) {
    return bytes > route.maxBodyBytes && mode.sendsBody() && status != 101;
  }

  /**
   * Whether Weir's own error must take gRPC's form. A proxy that only asks would read it as a 200.
   */
  boolean expectsGrpcStatus(int errorStatus) {
    return request.isGrpc() || (errorStatus >= 400 && mode.sendsBody() && request.isGrpcWeb());
  }

  boolean isSettled() {
    return settled;
  }

  String id() {
    return ticket.context().requestId();
  }

  ResponsePlaceholderValues responseValues() {
    return new ResponsePlaceholderValues(ticket, config.limitNames);
  }

  long heldBytes() {
    return OWN_BYTES
        + request.heapBytes()
        + body.heldBytes()
        + upstream.failureBytes()
        + (source == null ? 0 : source.heldBytes())
        + (filtered == null ? 0 : filtered.heldBytes());
  }
}
