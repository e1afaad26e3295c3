package dev.weir.gateway.proxy;

import dev.weir.gateway.stream.Names;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the pause that an upstream asks for when it refuses a call. */
final class RetryAfter {
  static final long NONE = -1;

  private static final String GRPC_PUSHBACK = "grpc-retry-pushback-ms";

  /** Some servers send a fraction, although HTTP has none. */
  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,20}(\\.[0-9]{1,20})?");

  private RetryAfter() {}

  /** {@link #NONE} unless this is a 429 or a 503 that names a pause in a form that can be read. */
  static long pauseNanos(int status, HttpHeaders fields, long epochMillis) {
    if (status != 429 && status != 503) {
      return NONE;
    }
    String millis = fields.get(GRPC_PUSHBACK);
    if (millis != null) {
      return number(millis, TimeUnit.MILLISECONDS);
    }
    String text = fields.get(Names.RETRY_AFTER);
    Date until = date(text);
    if (until == null) {
      return text == null ? NONE : number(text, TimeUnit.SECONDS);
    }
    // The server's own Date takes any difference between the two clocks out.
    Date sent = date(fields.get(HttpHeaderNames.DATE));
    long from = sent == null ? epochMillis : sent.toInstant().toEpochMilli();
    return TimeUnit.MILLISECONDS.toNanos(Math.max(0, until.toInstant().toEpochMilli() - from));
  }

  private static long number(String text, TimeUnit unit) {
    return NUMBER.matcher(text).matches()
        ? (long) (Double.parseDouble(text) * unit.toNanos(1))
        : NONE;
  }

  private static @Nullable Date date(@Nullable String text) {
    return text == null ? null : DateFormatter.parseHttpDate(text);
  }
}
