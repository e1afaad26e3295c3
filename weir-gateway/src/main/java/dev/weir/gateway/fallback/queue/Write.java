package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Protocol;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.request.Address;
import dev.weir.request.Target;
import io.netty.handler.codec.http.HttpMethod;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A queued request, less its body. The target and headers have one char for each byte sent. */
record Write(
    String id,
    String route,
    String method,
    String target,
    @Nullable String host,
    boolean secure,
    Map<String, String> headers,
    Address caller,
    @Nullable String client) {

  static Write of(
      String route,
      RequestHead request,
      Address caller,
      @Nullable String client,
      String requestId,
      Redaction redaction) {
    String id = UUID.randomUUID().toString();
    Map<String, String> headers = redaction.headers(request);
    headers.merge("idempotency-key", id, (sent, own) -> sent.isBlank() ? own : sent);
    headers.put("x-request-id", requestId);
    return new Write(
        id,
        route,
        request.method(),
        redaction.target(request.target()),
        request.host(),
        request.from().secure(),
        headers,
        caller,
        redaction.client(client, request));
  }

  /**
   * The request to deliver. Anyone may have published the message, so it is checked like a
   * caller's.
   *
   * @throws RuntimeException if it makes no valid request
   */
  RequestHead head(int bodyLength) {
    if (Target.parse(target) == null || (host != null && !RequestHead.isHost(host))) {
      throw new IllegalArgumentException("its target or host is not valid");
    }
    Fields fields = new Fields();
    headers.forEach(fields::add);
    return new RequestHead(
        HttpMethod.valueOf(method),
        target,
        host,
        Protocol.HTTP_1_1,
        fields,
        bodyLength,
        bodyLength > 0,
        new Peer(caller, caller.toString(), secure));
  }
}
