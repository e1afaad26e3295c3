package dev.weir.gateway.proxy;

import dev.weir.gateway.stream.Answer;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;

/** gRPC's status codes, which travel in trailers or in a head that ends its stream. */
public final class Grpc {
  public static final AsciiString MEDIA_TYPE = AsciiString.cached("application/grpc");
  public static final Answer EMPTY_ANSWER =
      new Answer(HttpResponseStatus.OK, MEDIA_TYPE, AsciiString.EMPTY_STRING);
  public static final AsciiString STATUS = AsciiString.cached("grpc-status");
  public static final AsciiString MESSAGE = AsciiString.cached("grpc-message");
  public static final int INVALID_ARGUMENT = 3;
  public static final int RESOURCE_EXHAUSTED = 8;
  public static final int UNIMPLEMENTED = 12;
  static final int UNAVAILABLE = 14;

  /** The HTTP status that each code stands for, by gRPC's own mapping. */
  private static final int[] HTTP_STATUSES = {
    200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401
  };

  private Grpc() {}

  /** What {@code failure_on} and {@code charge_on} judge a call by. An unknown code is a 500. */
  static int httpStatus(HttpHeaders fields, int withoutCode) {
    String text = fields.get(STATUS);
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
