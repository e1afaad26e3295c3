package dev.weir.gateway.proxy;

import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.upstream.PinnedConnection;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.request.IpAddress;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The NTLM and Negotiate logins of one client's connection, one for each upstream. These schemes
 * authenticate a connection rather than a request.
 *
 * <p>A proxy may send many users' requests down one connection. So a login that comes through one
 * is kept only between a challenge and its answer, and serves only the request that completes it.
 */
final class NtlmConnectionLogins implements ClientStream.ConnectionAttachment {
  private static final int MAX_UPSTREAMS = 8;
  private static final int BYTES_PER_PIN = 256;
  private static final String[] SCHEMES = {"NTLM", "Negotiate", "Nego2", "Kerberos"};
  private static final List<String> PROXY_HEADERS =
      List.of("X-Forwarded-For", "Forwarded", "X-Real-IP", "Via");

  /** One of the schemes with a token, where the first 401 has the scheme alone. */
  private static final Pattern CHALLENGE =
      Pattern.compile("(?i)(?:^|,)\\s*+(?:" + String.join("|", SCHEMES) + ")\\s++[^,]");

  private final Map<ServerGroup, PinnedConnection> pins = new LinkedHashMap<>();

  private NtlmConnectionLogins() {}

  /** Whether this value of {@code Authorization} might log a connection in. */
  static boolean isLogin(String authorization) {
    for (String scheme : SCHEMES) {
      if (authorization.regionMatches(true, 0, scheme, 0, scheme.length())) {
        return true;
      }
    }
    return false;
  }

  /** Whether a response asks for a further step of a login, on the same connection. */
  static boolean isChallenge(ResponseHead response) {
    return response.status().code() == 401
        && response.headers().getAll(HttpHeaderNames.WWW_AUTHENTICATE).stream()
            .anyMatch(CHALLENGE.asPredicate());
  }

  /** The connection that this request must use; null if any from the pool will do. */
  static @Nullable PinnedConnection pinFor(Exchange exchange, UpstreamTarget to) {
    boolean logsIn = exchange.upstream.outgoing().logsIn();
    NtlmConnectionLogins logins = (NtlmConnectionLogins) exchange.client.attachment();
    if (logins == null && !logsIn) {
      return null;
    }

    IpAddress client = exchange.ticket.context().address();
    boolean proxied = isProxied(exchange);
    PinnedConnection kept = logins == null ? null : logins.pins.get(to.servers());
    if (kept != null && kept.isFor(client, proxied) && (logsIn || (!proxied && kept.isIdle()))) {
      return kept;
    }
    if (!logsIn) {
      return null;
    }

    PinnedConnection pin = new PinnedConnection(exchange.loop, client, proxied);
    if (logins == null) {
      logins = new NtlmConnectionLogins();
    }
    if (exchange.client.attach(logins)) {
      logins.put(to.servers(), pin);
    } else {
      pin.close();
    }
    return pin;
  }

  /**
   * Whether the request may be counting on an earlier login, in place of credentials of its own.
   */
  static boolean isReliedOn(Exchange exchange) {
    return exchange.client.attachment() instanceof NtlmConnectionLogins logins
        && !isProxied(exchange)
        && Arrays.stream(exchange.route.to).anyMatch(to -> logins.pins.containsKey(to.servers()));
  }

  /** A client that only claims to be a proxy harms nobody but itself. */
  private static boolean isProxied(Exchange exchange) {
    return exchange.ticket.context().isPeerTrusted()
        || PROXY_HEADERS.stream().anyMatch(exchange.request.headers()::contains);
  }

  private void put(ServerGroup upstream, PinnedConnection pin) {
    PinnedConnection old = pins.remove(upstream);
    if (old == null && pins.size() == MAX_UPSTREAMS) {
      old = pins.remove(pins.keySet().iterator().next());
    }
    if (old != null) {
      old.close();
    }
    pins.put(upstream, pin);
  }

  /** Without the connections, which count themselves as the client's. */
  @Override
  public long heldBytes() {
    return (long) BYTES_PER_PIN * pins.size();
  }

  @Override
  public void close() {
    pins.values().forEach(PinnedConnection::close);
  }
}
