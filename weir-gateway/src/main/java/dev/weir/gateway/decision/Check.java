package dev.weir.gateway.decision;

import dev.weir.engine.Inquiry;
import dev.weir.gateway.proxy.Site;
import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;

/** Forward-auth, where any 2xx is a pass. */
final class Check extends Messenger {
  private static final AsciiString REAL_STATUS = AsciiString.cached("Weir-Status");

  private final boolean only403;

  private Check(CallerStream proxy, boolean only403) {
    super(proxy, Inquiry.PATIENT);
    this.only403 = only403;
  }

  /** Caddy adds the caller's own query unless told not to, so the rest of a query is ignored. */
  static void serve(RequestHead head, CallerStream proxy, Site site, Needs needs) {
    String query = "&" + head.target().substring(head.target().indexOf('?') + 1) + "&";
    boolean only403 = query.contains("&refuse_with=403&");
    if (!only403 && query.contains("&refuse_with=")) {
      complain(HttpResponseStatus.BAD_REQUEST, "refuse_with takes only 403.", proxy);
      return;
    }
    Fields headers = head.headers();
    Question question = new Question(headers);
    for (Fact fact : Fact.ALL) {
      int at = headers.indexOf(fact.header, 0);
      if (at < 0 && needs.missesHeader(fact)) {
        complain(HttpResponseStatus.BAD_REQUEST, "The proxy must send " + fact.header + ".", proxy);
        return;
      }
      if (at >= 0 && fact != Fact.ADDRESS) {
        question.tell(fact, headers.value(at));
        if (headers.indexOf(fact.header, at + 1) >= 0) {
          // One of them is the caller's own, and nothing says which.
          question.spoil(Problem.MALFORMED);
        }
      }
    }
    question.put(site, head.from(), new Check(proxy, only403));
  }

  /** Answers a proxy that is set up wrongly. The detail must need no escaping. */
  static void complain(HttpResponseStatus status, String detail, CallerStream proxy) {
    String body = Problem.body(status.code(), detail);
    new Answer(status, Problem.MEDIA_TYPE, AsciiString.of(body)).send(proxy);
  }

  @Override
  public HeadWriter startResponse(HttpResponseStatus status, long contentLength) {
    if (passed) {
      return proxy.startResponse(status, contentLength);
    }
    HttpResponseStatus refusal = status.code() < 300 ? inPlaceOfSuccess() : status;
    if (!only403) {
      return proxy.startResponse(refusal, contentLength);
    }
    HeadWriter head = proxy.startResponse(HttpResponseStatus.FORBIDDEN, contentLength);
    head.add(REAL_STATUS, refusal.code());
    return head;
  }

  /** A policy's own {@code refusal} or {@code maintenance} may be a 200, which would be a pass. */
  private HttpResponseStatus inPlaceOfSuccess() {
    return ticket != null && ticket.tightest() >= 0
        ? HttpResponseStatus.TOO_MANY_REQUESTS
        : HttpResponseStatus.SERVICE_UNAVAILABLE;
  }
}
