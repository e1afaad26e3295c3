package dev.weir.gateway.proxy;

import dev.weir.engine.Ticket;
import dev.weir.gateway.metrics.Histogram;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Overrides;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ServerStream;
import dev.weir.gateway.upstream.Lease;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.route.Rewrite;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An upstream, and how a route shapes its requests for it.
 *
 * @param host the {@code Host} that the policy sets, if it does
 */
record Destination(
    ServerGroup servers,
    Histogram latency,
    @Nullable Rewrite rewrite,
    Overrides headers,
    @Nullable String host,
    boolean preserveHost) {

  static Destination of(
      ServerGroup servers,
      Histogram latency,
      @Nullable Rewrite rewrite,
      boolean preserveHost,
      List<Map<String, String>> setHeaders) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    setHeaders.forEach(headers::putAll);
    String host = headers.remove("Host");
    boolean removed = host != null && host.isEmpty();
    return new Destination(
        servers,
        latency,
        rewrite,
        Overrides.of(headers),
        removed ? null : host,
        preserveHost && !removed);
  }

  /** Sends the head of an exchange's request. */
  void send(Exchange exchange, Lease lease, ServerStream stream, ServerStream.Listener listener) {
    RequestHead request = exchange.request;
    Ticket ticket = exchange.ticket;
    String named = host != null ? host : preserveHost ? request.host() : null;
    HeadWriter head =
        stream.startRequest(
            request, ticket.target(rewrite), named != null ? named : lease.authority(), listener);
    HeadWriter rest = headers.apply(head);
    if (exchange.route.usage != null) {
      rest = exchange.route.usage.askReadably(request.headers(), rest);
    }
    if (exchange.trace != null) {
      rest = exchange.trace.passOn(rest);
    }
    Forwarding.writeRequest(request, ticket.peerTrusted(), exchange.id(), rest);
    head.end();
  }
}
