package dev.weir.gateway.stream;

import dev.weir.request.Address;
import dev.weir.request.Request;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A request up to its body. The fields that its {@code Connection} named are gone.
 *
 * @param contentLength as declared, or {@link Stream#UNKNOWN_LENGTH}
 */
public record RequestHead(
    HttpMethod httpMethod,
    String target,
    @Nullable String host,
    Protocol version,
    Fields headers,
    long contentLength,
    boolean hasBody,
    Peer from)
    implements Request {

  /** The longest request line, or HTTP/2 path. */
  public static final int MAX_TARGET_BYTES = 16 * 1024;

  @Override
  public String method() {
    return httpMethod.name();
  }

  @Override
  public Iterator<? extends CharSequence> header(String name) {
    return headers.valueStringIterator(name);
  }

  @Override
  public Address peer() {
    return from.address();
  }

  /** Whether the method only reads, so that sending it twice does no harm. */
  public boolean isSafe() {
    return httpMethod.equals(HttpMethod.GET)
        || httpMethod.equals(HttpMethod.HEAD)
        || httpMethod.equals(HttpMethod.OPTIONS)
        || httpMethod.equals(HttpMethod.TRACE);
  }

  /** Whether this is a gRPC call, which needs HTTP/2 all the way. gRPC-Web is ordinary HTTP. */
  public boolean isGrpc() {
    String type = version == Protocol.HTTP_2 ? headers.get(HttpHeaderNames.CONTENT_TYPE) : null;
    return type != null
        && type.startsWith("application/grpc")
        && !type.startsWith("application/grpc-web");
  }

  /** Whether this asks to turn its HTTP/1.1 connection into a WebSocket. */
  public boolean isWebSocket() {
    return version == Protocol.HTTP_1_1
        && !hasBody
        && httpMethod.equals(HttpMethod.GET)
        && "websocket".equalsIgnoreCase(headers.get(HttpHeaderNames.UPGRADE));
  }

  /** Whether this is a host with an optional port, and nothing else. */
  public static boolean isHost(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean plain = (c >= '0' && c <= ':') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
      if (!plain && c != '.' && c != '-' && c != '_' && c != '[' && c != ']' && c != '~') {
        return false;
      }
    }
    return true;
  }
}
