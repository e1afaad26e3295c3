package dev.weir.gateway.stream;

import io.netty.handler.codec.http.HttpResponseStatus;

/**
 * A server's answer up to its body. The fields that its {@code Connection} named are gone.
 *
 * @param contentLength as declared, or {@link Stream#UNKNOWN_LENGTH}
 */
public record ResponseHead(HttpResponseStatus status, Fields headers, long contentLength) {
  public static final int MAX_BYTES = 256 * 1024;

  public boolean isInterim() {
    return status.code() < 200;
  }
}
