package dev.weir.gateway.decision;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.proxy.CompiledConfig;
import dev.weir.gateway.proxy.DecisionServiceClient;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpMethod;
import org.jspecify.annotations.Nullable;

/** The request that is asked about, as either protocol tells of it. */
final class DecisionRequest {
  /** Stands for a method that was not told. No condition names it. */
  private static final String NO_METHOD = "-";

  final HeaderList headers;
  private final @Nullable String[] attributes = new String[DecisionRequestAttribute.ALL.size()];
  private @Nullable ProblemResponse problem;

  DecisionRequest(HeaderList headers) {
    this.headers = headers;
  }

  /** The first word on a fact counts, even if it is empty: a client can make it so. */
  void setAttribute(DecisionRequestAttribute attribute, String value) {
    if (lacks(attribute)) {
      attributes[attribute.ordinal()] = value;
    }
  }

  boolean lacks(DecisionRequestAttribute attribute) {
    return attributes[attribute.ordinal()] == null;
  }

  /** Marks the request as one that the gateway would not have read. */
  void markInvalid(ProblemResponse why) {
    problem = why;
  }

  void put(CompiledConfig config, RemotePeer proxy, DecisionServiceClient decisionClient) {
    String method = attribute(DecisionRequestAttribute.METHOD, NO_METHOD);
    String target = attribute(DecisionRequestAttribute.TARGET, "/");
    String named = attribute(DecisionRequestAttribute.HOST, "");
    String host = named.isEmpty() ? null : named;
    ProblemResponse fault = problem != null ? problem : fault(method, target, host);
    if (fault != null) {
      config.reject(fault, decisionClient);
      return;
    }
    headers.remove(HttpHeaderNames.HOST);
    if (host != null && headers.size() < HeaderList.MAX_COUNT) {
      headers.add(HttpHeaderNames.HOST, host);
    }
    config.decide(
        new RequestHead(
            HttpMethod.valueOf(method),
            target,
            host,
            HttpProtocol.HTTP_1_1,
            headers,
            0,
            false,
            proxy),
        decisionClient);
  }

  private String attribute(DecisionRequestAttribute attribute, String otherwise) {
    String value = attributes[attribute.ordinal()];
    return value == null ? otherwise : value;
  }

  private static @Nullable ProblemResponse fault(
      String method, String target, @Nullable String host) {
    if (method.isEmpty() || HttpHeaderValidationUtil.validateToken(method) != -1) {
      return ProblemResponse.MALFORMED;
    }
    if (target.length() > RequestHead.MAX_TARGET_BYTES) {
      return ProblemResponse.TARGET_TOO_LONG;
    }
    return host == null || RequestHead.isHost(host) ? null : ProblemResponse.BAD_HOST;
  }
}
