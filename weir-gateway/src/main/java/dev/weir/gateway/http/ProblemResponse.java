package dev.weir.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.plugin.Headers;
import dev.weir.plugin.Response;
import dev.weir.request.RequestIds;
import dev.weir.response.StandardRefusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.util.Arrays;

/** Weir's own responses that never vary, as {@code application/problem+json}. */
public enum ProblemResponse {
  MALFORMED(400, "The request is not valid HTTP."),
  BAD_HOST(400, "The request needs exactly one valid Host."),
  BAD_FRAMING(400, "The length of the request's body is ambiguous."),
  BAD_TARGET(StandardRefusal.BAD_TARGET),
  NOT_TLS(400, "This port speaks HTTPS, and the request was plain HTTP. Use https://."),

  NO_ROUTE(StandardRefusal.NO_ROUTE),
  NO_CHALLENGE(404, "There is no such challenge, or the gateway cannot read it."),
  TOO_SLOW(408, "The request did not arrive in time."),
  BODY_TOO_LARGE(413, "The request's body is larger than this route allows."),
  KEY_OUT_OF_REACH(413, "A limit takes its key from the body, which is larger than max_buffer."),
  TARGET_TOO_LONG(414, "The request line is too long."),
  BAD_EXPECTATION(417, "Only Expect: 100-continue is supported."),
  HEADERS_TOO_LARGE(431, "The request has too many headers, or they are too large."),
  INTERNAL_ERROR(500, "The gateway failed to handle the request. Its log has the cause."),
  NO_TUNNELS(501, "CONNECT is not supported."),
  NO_TRACE(501, "Max-Forwards has run out at the gateway, which does not respond to TRACE."),
  LOOP(502, "The request has passed through the gateway too many times."),
  UNREACHABLE(502, "The upstream could not be reached."),
  BROKEN(502, "The upstream closed the connection, or its response was not valid HTTP."),
  NO_SERVER(503, "The route has no server that can take requests."),
  BUSY(503, "Every connection to the upstream is in use."),
  OVERLOADED(503, "The gateway is short of memory or connections."),
  TOO_MANY_CONNECTIONS(503, "The gateway has too many connections."),
  NOT_READY(503, "The gateway is not taking traffic."),
  TIMED_OUT(504, "The upstream did not respond in time."),
  NOT_CACHED(504, "The request says only-if-cached, and the cache has no response for it."),
  AUTH_UNAVAILABLE(503, "The authentication service is unavailable."),
  FILTER_TIMED_OUT(504, "A filter did not finish in time. The gateway's log names it."),
  BAD_VERSION(505, "This version of HTTP is not supported.");

  public static final String MEDIA_TYPE = StandardRefusal.MEDIA_TYPE;

  private final int status;
  private final String body;

  ProblemResponse(int status, String detail) {
    this.status = status;
    this.body = body(status, detail);
  }

  ProblemResponse(StandardRefusal refusal) {
    this.status = refusal.status();
    this.body = refusal.body();
  }

  /** The JSON of a problem, whose detail must need no escaping. */
  public static String body(int status, String detail) {
    return StandardRefusal.body(status, HttpResponseStatus.valueOf(status).reasonPhrase(), detail);
  }

  public int status() {
    return status;
  }

  /** The same response, for a filter to give. */
  public Response forFilter() {
    return new Response(status, Headers.create(), body.getBytes(UTF_8))
        .withHeader("Content-Type", MEDIA_TYPE);
  }

  /**
   * Adds the request's id to a response that {@link #forFilter} made, and leaves any other alone.
   */
  public static Response withRequestId(Response response, String requestId) {
    if (response.status() >= 400 && MEDIA_TYPE.equals(response.headers().get("Content-Type"))) {
      for (ProblemResponse problem : values()) {
        if (problem.status == response.status()
            && Arrays.equals(problem.body.getBytes(UTF_8), response.body())) {
          return new Response(
              problem.status,
              response.headers(),
              problem.toResponse(requestId).body().toByteArray());
        }
      }
    }
    return response;
  }

  public LocalResponse toResponse(String requestId) {
    String withId = StandardRefusal.withRequestId(body, RequestIds.asJson(requestId));
    return new LocalResponse(
        HttpResponseStatus.valueOf(status), MEDIA_TYPE, AsciiString.of(withId));
  }

  /** For a port whose requests have no ids. */
  public LocalResponse toResponse() {
    return new LocalResponse(HttpResponseStatus.valueOf(status), MEDIA_TYPE, AsciiString.of(body));
  }
}
