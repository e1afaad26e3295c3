package dev.weir.gateway.http;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request up to its body. The headers that its {@code Connection} named are gone.
 *
 * @param contentLength as declared, or {@link HttpStream#UNKNOWN_LENGTH}
 */
public record RequestHead(
    HttpMethod httpMethod,
    String target,
    @Nullable String host,
    HttpProtocol version,
    HeaderList headers,
    long contentLength,
    boolean hasBody,
    RemotePeer from)
    implements RequestView {

  /** The longest request line, or HTTP/2 path. */
  public static final int MAX_TARGET_BYTES = 16 * 1024;

  /** A copy with another method and framing. */
  public RequestHead with(HttpMethod newMethod, long newLength, boolean newHasBody) {
    return new RequestHead(newMethod, target, host, version, headers, newLength, newHasBody, from);
  }

  /** A copy with other headers. */
  public RequestHead with(HeaderList other) {
    return new RequestHead(httpMethod, target, host, version, other, contentLength, hasBody, from);
  }

  @Override
  public String method() {
    return httpMethod.name();
  }

  @Override
  public Iterator<? extends CharSequence> header(String name) {
    return headers.valueStringIterator(name);
  }

  @Override
  public Iterator<? extends CharSequence> headerInAnySpelling(String name) {
    List<CharSequence> values = null;
    for (int i = 0; i < headers.size(); i++) {
      if (HeaderNames.sameLike(headers.name(i), name)) {
        values = values == null ? new ArrayList<>() : values;
        values.add(headers.value(i));
      }
    }
    return values == null ? Collections.emptyIterator() : values.iterator();
  }

  @Override
  public IpAddress peer() {
    return from.address();
  }

  @Override
  public boolean isSecure() {
    return from.secure();
  }

  /** Roughly the heap that it takes, with the copies of its target that routing makes. */
  public int heapBytes() {
    return headers.heapBytes() + 4 * target.length();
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
    String type = version == HttpProtocol.HTTP_2 ? headers.get(HttpHeaderNames.CONTENT_TYPE) : null;
    return type != null
        && type.startsWith("application/grpc")
        && !type.startsWith("application/grpc-web");
  }

  public boolean isGrpcWeb() {
    String type = headers.get(HttpHeaderNames.CONTENT_TYPE);
    return type != null && type.startsWith("application/grpc-web");
  }

  /** Whether this asks to turn its HTTP/1.1 connection into a WebSocket. */
  public boolean isWebSocket() {
    return version == HttpProtocol.HTTP_1_1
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
