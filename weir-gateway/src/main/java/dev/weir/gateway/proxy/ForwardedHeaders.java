package dev.weir.gateway.proxy;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.RequestHead;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.Set;

/** Which headers cross the gateway, and the ones that it adds for an upstream. */
final class ForwardedHeaders {

  private static final AsciiString FORWARDED = AsciiString.cached("forwarded");
  private static final AsciiString X_FORWARDED = AsciiString.cached("x-forwarded-");
  private static final AsciiString REAL_IP = AsciiString.cached("x-real-ip");
  private static final AsciiString KEEP_ALIVE = AsciiString.cached("keep-alive");
  private static final AsciiString PROXY_CONNECTION = AsciiString.cached("proxy-connection");
  private static final AsciiString HTTP2_SETTINGS = AsciiString.cached("http2-settings");

  private ForwardedHeaders() {}

  /** Whether a header is about one hop or about framing, which each stream writes for itself. */
  static boolean isPerHop(AsciiString name) {
    return switch (name.length()) {
      case 2 -> HeaderNames.same(name, HttpHeaderNames.TE);
      case 4 -> HeaderNames.same(name, HttpHeaderNames.HOST);
      case 6 -> HeaderNames.same(name, HttpHeaderNames.EXPECT);
      case 7 -> HeaderNames.same(name, HttpHeaderNames.UPGRADE);
      case 10 ->
          HeaderNames.same(name, HttpHeaderNames.CONNECTION) || HeaderNames.same(name, KEEP_ALIVE);
      case 14 ->
          HeaderNames.same(name, HttpHeaderNames.CONTENT_LENGTH)
              || HeaderNames.same(name, HTTP2_SETTINGS);
      case 16 -> HeaderNames.same(name, PROXY_CONNECTION);
      case 17 -> HeaderNames.same(name, HttpHeaderNames.TRANSFER_ENCODING);
      case 18 -> HeaderNames.same(name, HttpHeaderNames.PROXY_AUTHENTICATE);
      case 19 -> HeaderNames.same(name, HttpHeaderNames.PROXY_AUTHORIZATION);
      default -> false;
    };
  }

  /** Writes all but the headers that are {@linkplain #isPerHop about one hop}. */
  static void copyEndToEnd(HeaderList headers, HeaderWriter out) {
    for (int i = 0; i < headers.size(); i++) {
      if (!isPerHop(headers.name(i))) {
        out.add(headers.name(i), headers.value(i));
      }
    }
  }

  /** Only a trusted proxy's word about the client reaches the upstream. */
  static void writeRequest(
      RequestHead request,
      boolean trusted,
      String addressHeader,
      CharSequence id,
      HeaderWriter head) {
    long forwardsLeft = ForwardingLoopGuard.maxForwards(request);
    HeaderList headers = request.headers();
    StringBuilder chain = null;
    for (int i = 0; i < headers.size(); i++) {
      AsciiString name = headers.name(i);
      if (trusted && HeaderNames.same(name, HeaderNames.FORWARDED_FOR)) {
        chain = (chain == null ? new StringBuilder() : chain).append(headers.value(i)).append(", ");
      } else if (!isPerHop(name)
          && !HeaderNames.same(name, HeaderNames.REQUEST_ID)
          && !(forwardsLeft > 0 && HeaderNames.same(name, ForwardingLoopGuard.MAX_FORWARDS))
          && (trusted || !(isAboutClient(name) || HeaderNames.sameLike(name, addressHeader)))) {
        head.add(name, headers.value(i));
      }
    }
    String peer = request.from().text();
    head.add(HeaderNames.FORWARDED_FOR, chain == null ? peer : chain.append(peer));
    if (!trusted || !headers.contains(HeaderNames.FORWARDED_PROTO)) {
      head.add(HeaderNames.FORWARDED_PROTO, request.from().secure() ? "https" : "http");
    }
    if (request.host() != null && (!trusted || !headers.contains(HeaderNames.FORWARDED_HOST))) {
      head.add(HeaderNames.FORWARDED_HOST, request.host());
    }
    head.add(HeaderNames.REQUEST_ID, id);
    if (forwardsLeft > 0) {
      head.add(ForwardingLoopGuard.MAX_FORWARDS, forwardsLeft - 1);
    }
    ForwardingLoopGuard.markHop(head);
  }

  /** A route's prefix, after any that a trusted proxy has taken off before. */
  static String prefix(RequestHead request, boolean trusted, String own) {
    String outer = trusted ? request.headers().get(HeaderNames.FORWARDED_PREFIX) : null;
    if (outer == null) {
      return own;
    }
    return (outer.endsWith("/") ? outer.substring(0, outer.length() - 1) : outer) + own;
  }

  /** Some servers merge trailers into headers, so a client's meet the same rules. */
  static HttpHeaders requestTrailers(HttpHeaders trailers, Set<String> setByPolicy) {
    if (!trailers.isEmpty()) {
      for (AsciiString name : trailers.names().stream().map(AsciiString::of).toList()) {
        if (isPerHop(name)
            || isAboutClient(name)
            || setByPolicy.stream().anyMatch(set -> HeaderNames.sameLike(name, set))) {
          trailers.remove(name);
        }
      }
    }
    return trailers;
  }

  private static boolean isAboutClient(AsciiString name) {
    if (name.length() == FORWARDED.length()) {
      return HeaderNames.same(name, FORWARDED) || HeaderNames.startsLike(name, REAL_IP);
    }
    return HeaderNames.startsLike(name, X_FORWARDED);
  }
}
