package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;
import io.netty.handler.codec.http.HttpResponseStatus;

/**
 * A stored response, ready to send.
 *
 * @param headers the receiver's to change; with {@code Age} and {@code Date}, and without framing
 * @param body shared with the cache, so it must not be changed
 * @param start with {@code end}, the part of the body to send
 */
@SuppressWarnings("ArrayRecordComponent") // A copy for each client would double an outage's cost.
public record CachedResponse(
    HttpResponseStatus status, HeaderList headers, byte[] body, int start, int end) {
  public CachedResponse(HttpResponseStatus status, HeaderList headers, byte[] body) {
    this(status, headers, body, 0, body.length);
  }
}
