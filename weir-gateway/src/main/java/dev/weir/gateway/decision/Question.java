package dev.weir.gateway.decision;

import dev.weir.gateway.proxy.Asker;
import dev.weir.gateway.proxy.Site;
import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.Protocol;
import dev.weir.gateway.stream.RequestHead;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpMethod;
import org.jspecify.annotations.Nullable;

/** The request that is asked about, as either protocol tells of it. */
final class Question {
  /** Stands for a method that was not told. No condition names it. */
  private static final String NO_METHOD = "-";

  final Fields headers;
  private final @Nullable String[] facts = new String[Fact.ALL.size()];
  private @Nullable Problem problem;

  Question(Fields headers) {
    this.headers = headers;
  }

  /** The first word on a fact counts, even if it is empty: a caller can make it so. */
  void tell(Fact fact, String value) {
    if (lacks(fact)) {
      facts[fact.ordinal()] = value;
    }
  }

  boolean lacks(Fact fact) {
    return facts[fact.ordinal()] == null;
  }

  /** Marks the request as one that the gateway would not have read. */
  void spoil(Problem why) {
    problem = why;
  }

  void put(Site site, Peer proxy, Asker asker) {
    String method = told(Fact.METHOD, NO_METHOD);
    String target = told(Fact.TARGET, "/");
    String named = told(Fact.HOST, "");
    String host = named.isEmpty() ? null : named;
    Problem fault = problem != null ? problem : fault(method, target, host);
    if (fault != null) {
      site.reject(fault, asker);
      return;
    }
    headers.remove(HttpHeaderNames.HOST);
    if (host != null && headers.size() < Fields.MAX_COUNT) {
      headers.add(HttpHeaderNames.HOST, host);
    }
    site.decide(
        new RequestHead(
            HttpMethod.valueOf(method), target, host, Protocol.HTTP_1_1, headers, 0, false, proxy),
        asker);
  }

  private String told(Fact fact, String otherwise) {
    String value = facts[fact.ordinal()];
    return value == null ? otherwise : value;
  }

  private static @Nullable Problem fault(String method, String target, @Nullable String host) {
    if (method.isEmpty() || HttpHeaderValidationUtil.validateToken(method) != -1) {
      return Problem.MALFORMED;
    }
    if (target.length() > RequestHead.MAX_TARGET_BYTES) {
      return Problem.TARGET_TOO_LONG;
    }
    return host == null || RequestHead.isHost(host) ? null : Problem.BAD_HOST;
  }
}
