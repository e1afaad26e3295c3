package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.admission.AccessCheck;
import dev.weir.engine.admission.RequestContext;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.plugin.Headers;
import dev.weir.plugin.Response;
import dev.weir.plugin.Subrequest;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.AccessPolicy.ForwardAuth;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Asks a route's {@code auth.forward} service about a request. It is sent a GET with the request's
 * headers and no body, and with the method and URL where Traefik and nginx's users put them.
 */
final class ForwardAuthCall implements ResponseSource {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Exchange exchange;
  private final AccessCheck access;
  private final ForwardAuth settings;
  private final CompletableFuture<Response> call;

  private ForwardAuthCall(Exchange exchange) {
    this.exchange = exchange;
    this.access = requireNonNull(exchange.ticket.context().access());
    this.settings = requireNonNull(access.policy().forward());

    this.call =
        SubrequestCall.start(
            exchange,
            exchange.config.upstream(settings.service()),
            new Subrequest(settings.service(), "GET", "", headers(exchange, settings), new byte[0]),
            TIMEOUT);
  }

  static void start(Exchange exchange) {
    ForwardAuthCall auth = new ForwardAuthCall(exchange);
    exchange.await(auth);

    auth.call.thenAccept(response -> exchange.guard(() -> auth.onResponse(response)));
  }

  private static Headers headers(Exchange exchange, ForwardAuth settings) {
    RequestContext context = exchange.ticket.context();
    FilterHeaders headers = new FilterHeaders(new HeaderList());
    ForwardedHeaders.writeRequest(
        exchange.request,
        context.isPeerTrusted(),
        exchange.config.addressHeader,
        exchange.id(),
        headers);
    // A service that echoes the request would otherwise vouch for what the client sent.
    settings.copyHeaders().stream()
        .filter(name -> !AccessPolicy.isLoginHeader(name))
        .forEach(headers::remove);
    String uri = context.target(null);
    for (String prefix : List.of("X-Forwarded-", "X-Original-")) {
      headers.set(prefix + "Method", exchange.request.method());
      headers.set(prefix + "URI", uri);
    }
    headers.set("X-Real-IP", context.address().toString());
    return headers;
  }

  private void onResponse(Response response) {
    exchange.await(null);
    if (response.status() >= 500) {
      exchange.respond(ProblemResponse.AUTH_UNAVAILABLE, RequestOutcome.FAILED);
      return;
    }
    boolean passed = response.status() < 300;
    if (passed) {
      Headers request = new FilterHeaders(exchange.request.headers());
      for (String name : settings.copyHeaders()) {
        request.remove(name);
        response.headers().getAll(name).forEach(value -> request.add(name, value));
      }
    }
    access.onForwardAuth(passed);
    exchange.resumeWith(passed ? null : response);
  }

  @Override
  public void cancel() {
    call.cancel(false);
  }
}
