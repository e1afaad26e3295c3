package dev.weir.gateway.stream;

import dev.weir.answer.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;

/** Weir's own answers that never vary, as {@code application/problem+json}. */
public enum Problem {
  MALFORMED(400, "The request is not valid HTTP."),
  BAD_HOST(400, "The request needs exactly one valid Host."),
  BAD_FRAMING(400, "The length of the request's body is ambiguous."),
  BAD_TARGET(Refusal.BAD_TARGET),
  NOT_TLS(400, "This port speaks HTTPS, and the request was plain HTTP. Use https://."),

  NO_ROUTE(Refusal.NO_ROUTE),
  TOO_SLOW(408, "The request did not arrive in time."),
  BODY_TOO_LARGE(413, "The request's body is larger than this route allows."),
  KEY_OUT_OF_REACH(413, "A limit takes its key from the body, which is larger than max_buffer."),
  TARGET_TOO_LONG(414, "The request line is too long."),
  BAD_EXPECTATION(417, "Only Expect: 100-continue is supported."),
  HEADERS_TOO_LARGE(431, "The request has too many headers, or they are too large."),
  NO_TUNNELS(501, "CONNECT is not supported."),
  UNREACHABLE(502, "The upstream could not be reached."),
  BROKEN(502, "The upstream broke off, or its answer was not valid HTTP."),
  BREAKER_OPEN(Refusal.BREAKER_OPEN),
  MAINTENANCE(Refusal.MAINTENANCE),
  STORE_AWAY(Refusal.STORE_AWAY),
  TOKENS_BUSY(Refusal.TOKENS_BUSY),
  SHED(Refusal.SHED),
  ROUTE_OFF(Refusal.ROUTE_OFF),
  NO_SERVER(503, "The route has no server that can take requests."),
  BUSY(503, "Every connection to the upstream is in use."),
  NO_ROOM_FOR_BODY(503, "The gateway is holding too many request bodies."),
  TOO_MANY_CONNECTIONS(503, "The gateway has too many connections."),
  NOT_READY(503, "The gateway is not taking traffic."),
  TIMED_OUT(504, "The upstream did not answer in time."),
  BAD_VERSION(505, "This version of HTTP is not supported.");

  public static final String MEDIA_TYPE = Refusal.MEDIA_TYPE;

  private final int status;
  private final String body;

  Problem(int status, String detail) {
    this.status = status;
    this.body = body(status, detail);
  }

  Problem(Refusal refusal) {
    this.status = refusal.status();
    this.body = refusal.body();
  }

  /** The JSON of a problem, whose detail must need no escaping. */
  public static String body(int status, String detail) {
    return Refusal.body(status, HttpResponseStatus.valueOf(status).reasonPhrase(), detail);
  }

  public int status() {
    return status;
  }

  public Answer answer() {
    return new Answer(HttpResponseStatus.valueOf(status), MEDIA_TYPE, AsciiString.of(body));
  }
}
