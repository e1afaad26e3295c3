package dev.weir.gateway.proxy;

import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.http.RequestHead;
import dev.weir.policy.Upstream;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/** gRPC's status codes, which travel in trailers or in a header section that ends its stream. */
public final class GrpcStatus {
  public static final AsciiString MEDIA_TYPE = AsciiString.cached("application/grpc");
  public static final LocalResponse EMPTY_RESPONSE =
      new LocalResponse(HttpResponseStatus.OK, MEDIA_TYPE, AsciiString.EMPTY_STRING);
  public static final AsciiString STATUS = AsciiString.cached("grpc-status");
  public static final AsciiString MESSAGE = AsciiString.cached("grpc-message");
  public static final int INVALID_ARGUMENT = 3;
  public static final int RESOURCE_EXHAUSTED = 8;
  public static final int UNIMPLEMENTED = 12;
  private static final int UNKNOWN = 2;
  private static final int PERMISSION_DENIED = 7;
  private static final int INTERNAL = 13;
  private static final int UNAVAILABLE = 14;
  private static final int UNAUTHENTICATED = 16;

  private static final AsciiString TIMEOUT = AsciiString.cached("grpc-timeout");
  private static final Pattern TIMEOUT_VALUE = Pattern.compile("\\d{1,8}[HMSmun]");

  /** The HTTP status that each code stands for, by gRPC's own mapping. */
  private static final int[] HTTP_STATUSES = {
    200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401
  };

  private GrpcStatus() {}

  /** A response that is only a status, in the request's own kind of gRPC. */
  static LocalResponse emptyResponse(RequestHead request) {
    return request.isGrpc()
        ? EMPTY_RESPONSE
        : new LocalResponse(
            HttpResponseStatus.OK,
            request.headers().get(HttpHeaderNames.CONTENT_TYPE),
            AsciiString.EMPTY_STRING);
  }

  /**
   * The code for one of Weir's own statuses, by gRPC's table for responses from intermediaries. A
   * fixed response that is no error still holds no message, so the service is unavailable.
   */
  static int code(int httpStatus) {
    return switch (httpStatus) {
      case 400 -> INTERNAL;
      case 401 -> UNAUTHENTICATED;
      case 403 -> PERMISSION_DENIED;
      case 404 -> UNIMPLEMENTED;
      case 429, 502, 503, 504 -> UNAVAILABLE;
      default -> httpStatus < 400 ? UNAVAILABLE : UNKNOWN;
    };
  }

  /**
   * How long to wait for a response's headers. Many servers send them only with a stream's first
   * message, so a call's deadline extends the wait, up to the time for which any stream may be
   * silent.
   */
  static Duration responseTimeout(RequestHead request, Upstream.Timeouts timeouts) {
    String text = request.headers().get(TIMEOUT);
    if (text == null
        || !(request.isGrpc() || request.isGrpcWeb())
        || !TIMEOUT_VALUE.matcher(text).matches()) {
      return timeouts.response();
    }
    ChronoUnit unit =
        switch (text.charAt(text.length() - 1)) {
          case 'H' -> ChronoUnit.HOURS;
          case 'M' -> ChronoUnit.MINUTES;
          case 'S' -> ChronoUnit.SECONDS;
          case 'm' -> ChronoUnit.MILLIS;
          case 'u' -> ChronoUnit.MICROS;
          default -> ChronoUnit.NANOS;
        };
    Duration deadline = Duration.of(Long.parseLong(text, 0, text.length() - 1, 10), unit);
    Duration capped = Collections.min(List.of(deadline, timeouts.idle()));
    return Collections.max(List.of(capped, timeouts.response()));
  }

  /** Whether a call named a method that the server lacks, which is no fault of the server's. */
  static boolean isUnimplemented(int httpStatus) {
    return httpStatus == HTTP_STATUSES[UNIMPLEMENTED];
  }

  /** What {@code failure_on} and {@code charge_on} judge a call by. An unknown code is a 500. */
  static int httpStatus(HttpHeaders headers, int withoutCode) {
    String text = headers.get(STATUS);
    if (text == null) {
      return withoutCode;
    }
    try {
      int code = Integer.parseUnsignedInt(text);
      return code >= 0 && code < HTTP_STATUSES.length ? HTTP_STATUSES[code] : 500;
    } catch (NumberFormatException e) {
      return 500;
    }
  }
}
