package dev.weir.gateway.proxy;

import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.gateway.stream.RequestHead;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.concurrent.ThreadLocalRandom;

/** Which fields cross the gateway, and the ones that it adds for an upstream. */
final class Forwarding {
  private static final int MAX_REQUEST_ID = 200;
  private static final AsciiString FORWARDED = AsciiString.cached("forwarded");
  private static final AsciiString X_FORWARDED = AsciiString.cached("x-forwarded-");
  private static final AsciiString REAL_IP = AsciiString.cached("x-real-ip");
  private static final AsciiString KEEP_ALIVE = AsciiString.cached("keep-alive");
  private static final AsciiString PROXY_CONNECTION = AsciiString.cached("proxy-connection");
  private static final AsciiString HTTP2_SETTINGS = AsciiString.cached("http2-settings");

  private Forwarding() {}

  /** Whether a field is about one hop or about framing, which each stream writes for itself. */
  static boolean isPerHop(AsciiString name) {
    return switch (name.length()) {
      case 2 -> Names.same(name, HttpHeaderNames.TE);
      case 4 -> Names.same(name, HttpHeaderNames.HOST);
      case 6 -> Names.same(name, HttpHeaderNames.EXPECT);
      case 7 -> Names.same(name, HttpHeaderNames.UPGRADE);
      case 10 -> Names.same(name, HttpHeaderNames.CONNECTION) || Names.same(name, KEEP_ALIVE);
      case 14 ->
          Names.same(name, HttpHeaderNames.CONTENT_LENGTH) || Names.same(name, HTTP2_SETTINGS);
      case 16 -> Names.same(name, PROXY_CONNECTION);
      case 17 -> Names.same(name, HttpHeaderNames.TRANSFER_ENCODING);
      case 18 -> Names.same(name, HttpHeaderNames.PROXY_AUTHENTICATE);
      case 19 -> Names.same(name, HttpHeaderNames.PROXY_AUTHORIZATION);
      default -> false;
    };
  }

  /** The caller's own id if it is of a sane size, or a new one. */
  static CharSequence requestId(RequestHead request) {
    String sent = request.headers().get(Names.REQUEST_ID);
    if (sent != null && !sent.isEmpty() && sent.length() <= MAX_REQUEST_ID) {
      return sent;
    }
    ThreadLocalRandom random = ThreadLocalRandom.current();
    byte[] id = new byte[32];
    long bits = 0;
    for (int i = 0; i < id.length; i++) {
      bits = i % 16 == 0 ? random.nextLong() : bits >>> 4;
      id[i] = (byte) "0123456789abcdef".charAt((int) bits & 15);
    }
    return new AsciiString(id, false);
  }

  /** Only a trusted proxy's word about the caller reaches the upstream. */
  static void writeRequest(RequestHead request, boolean trusted, CharSequence id, HeadWriter head) {
    Fields headers = request.headers();
    StringBuilder chain = null;
    for (int i = 0; i < headers.size(); i++) {
      AsciiString name = headers.name(i);
      if (trusted && Names.same(name, Names.FORWARDED_FOR)) {
        chain = (chain == null ? new StringBuilder() : chain).append(headers.value(i)).append(", ");
      } else if (!isPerHop(name)
          && !Names.same(name, Names.REQUEST_ID)
          && (trusted || !isAboutCaller(name))) {
        head.add(name, headers.value(i));
      }
    }
    String peer = request.from().text();
    head.add(Names.FORWARDED_FOR, chain == null ? peer : chain.append(peer));
    if (!trusted || !headers.contains(Names.FORWARDED_PROTO)) {
      head.add(Names.FORWARDED_PROTO, request.from().secure() ? "https" : "http");
    }
    if (request.host() != null && (!trusted || !headers.contains(Names.FORWARDED_HOST))) {
      head.add(Names.FORWARDED_HOST, request.host());
    }
    head.add(Names.REQUEST_ID, id);
    head.add(Names.VIA, request.version().via());
  }

  /** Some servers merge trailers into headers, so a caller's meet the same rules. */
  static HttpHeaders requestTrailers(HttpHeaders trailers) {
    if (!trailers.isEmpty()) {
      for (AsciiString name : trailers.names().stream().map(AsciiString::of).toList()) {
        if (isPerHop(name) || isAboutCaller(name)) {
          trailers.remove(name);
        }
      }
    }
    return trailers;
  }

  private static boolean isAboutCaller(AsciiString name) {
    if (name.length() == FORWARDED.length()) {
      return Names.same(name, FORWARDED) || startsLike(name, REAL_IP);
    }
    return startsLike(name, X_FORWARDED);
  }

  /** CGI and its heirs read an underscore in a name as a hyphen. */
  private static boolean startsLike(AsciiString name, AsciiString prefix) {
    if (name.length() < prefix.length()) {
      return false;
    }
    for (int i = 0; i < prefix.length(); i++) {
      char c = name.charAt(i);
      if ((c == '_' ? '-' : AsciiString.toLowerCase(c)) != prefix.charAt(i)) {
        return false;
      }
    }
    return true;
  }
}
