package dev.weir.gateway.http;

import io.netty.handler.codec.http.HttpResponseStatus;

/**
 * A server's response up to its body. The headers that its {@code Connection} named are gone.
 *
 * @param contentLength as declared, or {@link HttpStream#UNKNOWN_LENGTH}
 */
public record ResponseHead(HttpResponseStatus status, HeaderList headers, long contentLength) {
  public static final int MAX_BYTES = 256 * 1024;

  public boolean isInterim() {
    return status.code() < 200 && status.code() != 101;
  }

  /**
   * Whether this starts a WebSocket or an event stream, which is open for as long as it is wanted.
   */
  public boolean isEndless() {
    if (contentLength != HttpStream.UNKNOWN_LENGTH) {
      return status.code() == 101;
    }
    String type = headers.get(HeaderNames.CONTENT_TYPE);
    return status.code() == 101
        || (type != null && type.regionMatches(true, 0, "text/event-stream", 0, 17));
  }
}
