package dev.weir.spring;

import dev.weir.embedded.EmbeddedCall;
import dev.weir.embedded.EmbeddedEngine;
import dev.weir.embedded.EmbeddedResponse;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Decides each WebFlux request without blocking. It wraps the whole handler and is no filter, since
 * a filter sees neither the request before forwarded headers are applied nor the status that an
 * error is given.
 */
final class WeirWebFilter
    implements HttpHandlerDecoratorFactory, ApplicationListener<WebServerInitializedEvent> {
  private final EmbeddedEngine weir;

  /** The actuator's own server inherits this decorator, and is left alone. */
  private volatile int managementPort = -1;

  WeirWebFilter(EmbeddedEngine weir) {
    this.weir = weir;
  }

  @Override
  public void onApplicationEvent(WebServerInitializedEvent event) {
    if ("management".equals(event.getApplicationContext().getServerNamespace())) {
      managementPort = event.getWebServer().getPort();
    }
  }

  @Override
  public HttpHandler apply(HttpHandler application) {
    return (request, response) ->
        isForManagement(request)
            ? application.handle(request, response)
            : Mono.defer(() -> decide(application, request, response));
  }

  private boolean isForManagement(ServerHttpRequest request) {
    return managementPort > 0 && ReactiveRequestAdapter.localPort(request) == managementPort;
  }

  private Mono<Void> decide(
      HttpHandler application, ServerHttpRequest request, ServerHttpResponse response) {
    EmbeddedCall call = weir.open(ReactiveRequestAdapter.of(request));
    CompletableFuture<EmbeddedCall> paused = call.start();
    Mono<Void> served = Mono.defer(() -> serve(call, application, request, response));
    Mono<Void> whole =
        paused == null
            ? served
            : Mono.fromFuture(paused, true).publishOn(Schedulers.parallel()).then(served);
    return whole
        .doOnSuccess(done -> call.completed(status(response)))
        .doOnError(thrown -> call.failed(response.isCommitted() ? status(response) : 500))
        .doOnCancel(call::clientDisconnected);
  }

  private static Mono<Void> serve(
      EmbeddedCall call,
      HttpHandler application,
      ServerHttpRequest request,
      ServerHttpResponse response) {
    EmbeddedResponse local = call.localResponse();
    if (local != null) {
      response.setRawStatusCode(local.status());
      local.headers().forEach(response.getHeaders()::set);
      response.getHeaders().setContentLength(local.body().length());
      return response.writeWith(Mono.just(response.bufferFactory().wrap(local.bytes())));
    }
    call.forEachHeader(response.getHeaders()::set);
    response.beforeCommit(
        () -> {
          call.responseStarted(status(response));
          return Mono.empty();
        });
    return application.handle(request, response);
  }

  private static int status(ServerHttpResponse response) {
    HttpStatusCode status = response.getStatusCode();
    return status == null ? 200 : status.value();
  }
}
