package dev.weir.gateway.proxy;

import dev.weir.gateway.http.HeaderNames;
import dev.weir.retry.HttpTimeHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.concurrent.TimeUnit;

/** Reads the pause that an upstream asks for when it refuses a call. */
final class RetryAfter {
  static final long NONE = HttpTimeHeaders.NONE;

  private static final String GRPC_PUSHBACK = "grpc-retry-pushback-ms";

  private RetryAfter() {}

  /** {@link #NONE} unless this is a 429 or a 503 that names a pause in a form that can be read. */
  static long pauseNanos(int status, HttpHeaders headers, long epochMillis) {
    if (status != 429 && status != 503) {
      return NONE;
    }
    String millis = headers.get(GRPC_PUSHBACK);
    if (millis != null) {
      return HttpTimeHeaders.nanos(millis, TimeUnit.MILLISECONDS);
    }
    return HttpTimeHeaders.retryAfterNanos(
        headers.get(HeaderNames.RETRY_AFTER), headers.get(HttpHeaderNames.DATE), epochMillis);
  }
}
