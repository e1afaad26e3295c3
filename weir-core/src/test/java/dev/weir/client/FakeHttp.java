package dev.weir.client;

import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.PushPromiseHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;

/** A client with no network: a function gives each answer, which has no body. */
final class FakeHttp extends HttpClient {
  record Head(int statusCode, HttpHeaders headers, Version version)
      implements HttpResponse.ResponseInfo {}

  private record Response<T>(
      int statusCode,
      HttpRequest request,
      Optional<HttpResponse<T>> previousResponse,
      HttpHeaders headers,
      T body,
      Optional<SSLSession> sslSession,
      URI uri,
      Version version)
      implements HttpResponse<T> {}

  private final Function<HttpRequest, CompletableFuture<Head>> server;

  FakeHttp(Function<HttpRequest, CompletableFuture<Head>> server) {
    this.server = server;
  }

  static Head head(int status, String... fields) {
    Map<String, List<String>> map = new HashMap<>();
    for (String field : fields) {
      String[] parts = field.split(":", 2);
      map.computeIfAbsent(parts[0], name -> new ArrayList<>()).add(parts[1]);
    }
    return new Head(status, HttpHeaders.of(map, (name, value) -> true), Version.HTTP_1_1);
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler, PushPromiseHandler<T> pushes) {
    return server
        .apply(request)
        .thenApply(
            head -> {
              handler.apply(head);
              return new Response<T>(
                  head.statusCode,
                  request,
                  Optional.empty(),
                  head.headers,
                  null,
                  Optional.empty(),
                  request.uri(),
                  head.version);
            });
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler) {
    return sendAsync(request, handler, null);
  }

  @Override
  public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler) {
    return sendAsync(request, handler).join();
  }

  @Override
  public Optional<CookieHandler> cookieHandler() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Optional<Duration> connectTimeout() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Redirect followRedirects() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Optional<ProxySelector> proxy() {
    throw new UnsupportedOperationException();
  }

  @Override
  public SSLContext sslContext() {
    throw new UnsupportedOperationException();
  }

  @Override
  public SSLParameters sslParameters() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Optional<Authenticator> authenticator() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Version version() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Optional<Executor> executor() {
    throw new UnsupportedOperationException();
  }
}
