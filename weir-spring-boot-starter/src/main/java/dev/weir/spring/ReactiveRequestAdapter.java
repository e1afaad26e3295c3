package dev.weir.spring;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URI;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import reactor.netty.http.server.HttpServerRequest;

/** A WebFlux request as it arrived, whatever the server has made of its forwarded headers. */
record ReactiveRequestAdapter(ServerHttpRequest request, String target, IpAddress peer)
    implements RequestView {
  private static final boolean HAS_NETTY =
      ClassUtils.isPresent(
          "reactor.netty.http.server.HttpServerRequest",
          ReactiveRequestAdapter.class.getClassLoader());

  /** The port that took the connection, or -1. */
  static int localPort(ServerHttpRequest request) {
    HttpServerRequest netty = netty(request);
    SocketAddress local = netty == null ? request.getLocalAddress() : netty.connectionHostAddress();
    return local instanceof InetSocketAddress inet ? inet.getPort() : -1;
  }

  static ReactiveRequestAdapter of(ServerHttpRequest request) {
    HttpServerRequest netty = netty(request);
    if (netty != null) {
      String sent = netty.uri();
      String target = sent.startsWith("/") ? sent : sent.replaceFirst("^\\w+://[^/?]*/?", "/");
      return new ReactiveRequestAdapter(
          request, target, PeerAddresses.of(netty.connectionRemoteAddress()));
    }
    URI uri = request.getURI();
    String query = uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery();
    return new ReactiveRequestAdapter(
        request, uri.getRawPath() + query, PeerAddresses.of(request.getRemoteAddress()));
  }

  @Override
  public boolean isSecure() {
    return request.getSslInfo() != null;
  }

  @Override
  public String method() {
    return request.getMethod().name();
  }

  @Override
  public @Nullable CharSequence host() {
    String host = request.getHeaders().getFirst("host");
    return host == null ? request.getURI().getHost() : host;
  }

  @Override
  public Iterator<String> header(String name) {
    return request.getHeaders().getOrEmpty(name).iterator();
  }

  /** Reactor Netty can believe a client's own forwarded address, port and prefix. */
  private static @Nullable HttpServerRequest netty(ServerHttpRequest request) {
    try {
      Object own = ServerHttpRequestDecorator.getNativeRequest(request);
      return HAS_NETTY && own instanceof HttpServerRequest netty ? netty : null;
    } catch (IllegalArgumentException | IllegalStateException mock) {
      return null;
    }
  }
}
