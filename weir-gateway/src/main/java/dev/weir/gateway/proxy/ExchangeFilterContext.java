package dev.weir.gateway.proxy;

import dev.weir.engine.admission.Ticket;
import dev.weir.gateway.filter.BuiltInFilterContext;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.pipeline.PluginGuard;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.identity.LimitKeyInputs;
import dev.weir.plugin.Headers;
import dev.weir.plugin.Request;
import dev.weir.plugin.Response;
import dev.weir.plugin.Subrequest;
import dev.weir.route.PathRewrite;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An exchange as its filters see it. */
final class ExchangeFilterContext implements BuiltInFilterContext, Request {
  /** A backstop, beside the upstream's own timeouts. */
  private static final Duration MAX_SUBREQUEST_TIME = Duration.ofHours(1);

  private final Exchange exchange;
  private @Nullable Map<Class<?>, Object> states;

  ExchangeFilterContext(Exchange exchange) {
    this.exchange = exchange;
  }

  @Override
  public Request request() {
    return this;
  }

  @Override
  public String route() {
    return exchange.route.name;
  }

  @Override
  public String requestId() {
    return exchange.id();
  }

  @Override
  public @Nullable String client() {
    LimitKeyInputs known = exchange.ticket.context().keyInputs();
    return known == null || known.client().id() == 0 ? null : known.client().name();
  }

  @Override
  public void setClient(String name) {
    exchange.ticket.context().setClient(name);
  }

  @Override
  public @Nullable String claim(String name) {
    LimitKeyInputs known = exchange.ticket.context().keyInputs();
    return known == null ? null : known.claims().get(name);
  }

  @Override
  public @Nullable String attribute(String name) {
    LimitKeyInputs known = exchange.ticket.context().keyInputs();
    return known == null ? null : known.attribute(name);
  }

  @Override
  public void setAttribute(String name, String value) {
    exchange.ticket.context().setAttribute(name, value);
  }

  @Override
  public <T> @Nullable T state(Class<T> type) {
    return states == null ? null : type.cast(states.get(type));
  }

  @Override
  public void setState(Object state) {
    if (states == null) {
      states = new HashMap<>(4);
    }
    states.put(state.getClass(), state);
  }

  @Override
  public CompletionStage<Response> send(Subrequest request) {
    UpstreamTarget to = exchange.config.upstream(request.upstream());
    PluginGuard guard = exchange.currentFilter().guard();
    Supplier<CompletableFuture<Response>> call =
        () -> SubrequestCall.start(exchange, to, request, MAX_SUBREQUEST_TIME);
    return guard == null ? call.get() : guard.send(call);
  }

  @Override
  public <T> CompletionStage<T> runBlocking(Callable<T> work) {
    return exchange.currentFilter().runBlocking(work);
  }

  // The request.

  @Override
  public String method() {
    return exchange.request.method();
  }

  @Override
  public String scheme() {
    return exchange.ticket.context().origin().scheme();
  }

  @Override
  public @Nullable String host() {
    return exchange.request.host();
  }

  @Override
  public String target() {
    return exchange.request.target();
  }

  @Override
  public String path() {
    LimitKeyInputs known = exchange.ticket.context().keyInputs();
    return known == null ? "" : known.target().path(true);
  }

  @Override
  public @Nullable String query(String name) {
    LimitKeyInputs known = exchange.ticket.context().keyInputs();
    return known == null ? null : known.target().query(name).stream().findFirst().orElse(null);
  }

  @Override
  public @Nullable String pathParameter(String name) {
    LimitKeyInputs known = exchange.ticket.context().keyInputs();
    return known == null ? null : known.param(name);
  }

  @Override
  public Headers headers() {
    return new FilterHeaders(exchange.request.headers());
  }

  @Override
  public String clientAddress() {
    return exchange.ticket.context().address().toString();
  }

  @Override
  public long contentLength() {
    return exchange.request.hasBody() ? exchange.request.contentLength() : 0;
  }

  // For the built-in filters.

  @Override
  public RequestHead head() {
    return exchange.request;
  }

  @Override
  public @Nullable RequestHead headBeforePlugins() {
    return exchange.beforePlugins;
  }

  @Override
  public Ticket ticket() {
    return exchange.ticket;
  }

  @Override
  public boolean servesClient() {
    return exchange.mode.sendsBody();
  }

  @Override
  public WorkerEventLoop loop() {
    return exchange.loop;
  }

  @Override
  public @Nullable UpstreamResult upstreamResult() {
    UpstreamAttempt attempt = exchange.relayedAttempt();
    return attempt == null ? null : attempt.describe();
  }

  @Override
  public boolean reliesOnConnectionLogin() {
    return NtlmConnectionLogins.isReliedOn(exchange);
  }

  @Override
  public void rewritePath(PathRewrite rewrite) {
    exchange.upstream.outgoing().rewritePath(rewrite);
  }
}
