package dev.weir.gateway.decision;

import dev.weir.engine.limit.DecisionServiceQuery;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.proxy.CompiledConfig;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;

/** Forward-auth, where any 2xx is a pass. */
final class ForwardAuthCheck extends DecisionResponseStream {
  private static final AsciiString REAL_STATUS = AsciiString.cached("Weir-Status");

  private final boolean only403;

  private ForwardAuthCheck(ClientStream proxy, boolean only403) {
    super(proxy, DecisionServiceQuery.DEFAULT);
    this.only403 = only403;
  }

  /** Caddy adds the client's own query unless told not to, so the rest of a query is ignored. */
  static void serve(
      RequestHead head,
      ClientStream proxy,
      CompiledConfig config,
      RequiredDecisionAttributes needs) {
    String query = "&" + head.target().substring(head.target().indexOf('?') + 1) + "&";
    boolean only403 = query.contains("&refuse_with=403&");
    if (!only403 && query.contains("&refuse_with=")) {
      complain(HttpResponseStatus.BAD_REQUEST, "refuse_with takes only 403.", proxy);
      return;
    }
    HeaderList headers = head.headers();
    DecisionRequest request = new DecisionRequest(headers);
    for (DecisionRequestAttribute attribute : DecisionRequestAttribute.ALL) {
      int at = headers.indexOf(attribute.header, 0);
      if (at < 0 && needs.missesHeader(attribute)) {
        complain(
            HttpResponseStatus.BAD_REQUEST, "The proxy must send " + attribute.header + ".", proxy);
        return;
      }
      if (at >= 0 && !attribute.staysHeader()) {
        request.setAttribute(attribute, headers.value(at));
        if (headers.indexOf(attribute.header, at + 1) >= 0) {
          // One of them is the client's own, and nothing says which.
          request.markInvalid(ProblemResponse.MALFORMED);
        }
      }
    }
    request.put(config, head.from(), new ForwardAuthCheck(proxy, only403));
  }

  /** Answers a proxy that is set up wrongly. The detail must need no escaping. */
  static void complain(HttpResponseStatus status, String detail, ClientStream proxy) {
    String body = ProblemResponse.body(status.code(), detail);
    new LocalResponse(status, ProblemResponse.MEDIA_TYPE, AsciiString.of(body)).send(proxy);
  }

  @Override
  public HeaderWriter startResponse(HttpResponseStatus status, long contentLength) {
    if (passed) {
      return proxy.startResponse(status, contentLength);
    }
    HttpResponseStatus refusal = status.code() < 300 ? inPlaceOfSuccess() : status;
    if (!only403) {
      return proxy.startResponse(refusal, contentLength);
    }
    HeaderWriter head = proxy.startResponse(HttpResponseStatus.FORBIDDEN, contentLength);
    head.add(REAL_STATUS, refusal.code());
    return head;
  }

  /** A policy's own {@code refusal} or {@code maintenance} may be a 200, which would be a pass. */
  private HttpResponseStatus inPlaceOfSuccess() {
    return ticket != null && ticket.decision().tightest() >= 0
        ? HttpResponseStatus.TOO_MANY_REQUESTS
        : HttpResponseStatus.SERVICE_UNAVAILABLE;
  }
}
