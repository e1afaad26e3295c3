package dev.weir.gateway.proxy;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.logging.RepeatedLogSuppressor;
import dev.weir.gateway.metrics.RequestOutcome;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.util.AsciiString;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What stops a request from being forwarded again: the client's {@code Max-Forwards}, and the count
 * of the times that it has passed through a Weir. That count is kept in {@code CDN-Loop} (RFC
 * 8586), because servers such as nginx stop compressing for a request that has {@code Via}.
 */
final class ForwardingLoopGuard {
  static final AsciiString MAX_FORWARDS = AsciiString.cached("Max-Forwards");

  private static final Logger LOG = LoggerFactory.getLogger(ForwardingLoopGuard.class);
  private static final AsciiString CDN_LOOP = AsciiString.cached("CDN-Loop");
  private static final AsciiString WEIR = AsciiString.cached("weir");
  private static final int MAX_HOPS = 10;

  private final RepeatedLogSuppressor repeats = new RepeatedLogSuppressor();

  /**
   * How many more times the request may be forwarded, or -1. Only two methods have such a limit.
   */
  static long maxForwards(RequestHead request) {
    HttpMethod method = request.httpMethod();
    String value =
        method.equals(HttpMethod.OPTIONS) || method.equals(HttpMethod.TRACE)
            ? request.headers().get(MAX_FORWARDS)
            : null;
    return value != null && value.matches("\\d{1,18}") ? Long.parseLong(value) : -1;
  }

  static void markHop(HeaderWriter head) {
    head.add(CDN_LOOP, WEIR);
  }

  /** Answers the request if it must go no further, and says whether it did. */
  boolean stop(Exchange exchange) {
    RequestHead request = exchange.request;
    if (maxForwards(request) == 0) {
      if (request.httpMethod().equals(HttpMethod.OPTIONS)) {
        exchange.respond(LocalResponse.EMPTY, RequestOutcome.ALLOWED);
      } else {
        exchange.respond(ProblemResponse.NO_TRACE, RequestOutcome.INVALID);
      }
      return true;
    }
    if (hops(request.headers()) < MAX_HOPS) {
      return false;
    }
    if (repeats.admits(exchange.route.name, exchange.loop.now())) {
      LOG.warn(
          "A request on route '{}' has passed through Weir {} times, by its CDN-Loop header; does the"
              + " route's upstream lead back to Weir?",
          exchange.route.name,
          MAX_HOPS);
    }
    exchange.respond(ProblemResponse.LOOP, RequestOutcome.FAILED);
    return true;
  }

  private static int hops(HeaderList headers) {
    int hops = 0;
    for (int i = headers.indexOf(CDN_LOOP, 0); i >= 0; i = headers.indexOf(CDN_LOOP, i + 1)) {
      for (String entry : headers.value(i).split(",", -1)) {
        hops += WEIR.contentEquals(entry.trim()) ? 1 : 0;
      }
    }
    return hops;
  }
}
