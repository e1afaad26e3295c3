package dev.weir.gateway.telemetry;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/**
 * A valid {@code traceparent} of W3C Trace Context: {@code VERSION-TRACE-SPAN-FLAGS}. The logs read
 * it too, so it needs nothing of OpenTelemetry.
 */
record TraceParent(String text) {
  static final AsciiString NAME = AsciiString.cached("traceparent");

  private static final int TRACE_AT = 3;
  private static final int SPAN_AT = 36;
  private static final int FLAGS_AT = 53;
  private static final int LENGTH = 55;

  /** Null if the request has none, a faulty one or several. */
  static @Nullable TraceParent of(RequestHead request) {
    HeaderList headers = request.headers();
    int at = headers.indexOf(NAME, 0);
    return at >= 0 && isValid(headers.value(at)) && headers.indexOf(NAME, at + 1) < 0
        ? new TraceParent(headers.value(at))
        : null;
  }

  String traceId() {
    return text.substring(TRACE_AT, SPAN_AT - 1);
  }

  String spanId() {
    return text.substring(SPAN_AT, FLAGS_AT - 1);
  }

  boolean isSampled() {
    return (Character.digit(text.charAt(LENGTH - 1), 16) & 1) == 1;
  }

  /** A later version may add fields. */
  private static boolean isValid(String text) {
    boolean extended =
        text.length() > LENGTH && text.charAt(LENGTH) == '-' && !text.startsWith("00");
    if ((text.length() != LENGTH && !extended) || text.startsWith("ff")) {
      return false;
    }
    for (int i = 0; i < LENGTH; i++) {
      char c = text.charAt(i);
      boolean isGap = i == TRACE_AT - 1 || i == SPAN_AT - 1 || i == FLAGS_AT - 1;
      if (isGap ? c != '-' : (c < '0' || c > '9') && (c < 'a' || c > 'f')) {
        return false;
      }
    }
    return !text.startsWith("00000000000000000000000000000000", TRACE_AT)
        && !text.startsWith("0000000000000000", SPAN_AT);
  }
}
