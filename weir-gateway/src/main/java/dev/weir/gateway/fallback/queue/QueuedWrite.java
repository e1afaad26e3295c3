package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import io.netty.handler.codec.http.HttpMethod;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A queued request, less its body. The target and headers have one char for each byte sent. */
record QueuedWrite(
    String id,
    String route,
    String method,
    String target,
    @Nullable String host,
    boolean secure,
    Map<String, String> headers,
    IpAddress caller,
    @Nullable String client) {

  static QueuedWrite of(
      String route,
      RequestHead request,
      IpAddress caller,
      @Nullable String client,
      String requestId,
      CredentialStripper redaction) {
    String id = UUID.randomUUID().toString();
    Map<String, String> headers = redaction.headers(request);
    headers.merge("idempotency-key", id, (sent, own) -> sent.isBlank() ? own : sent);
    headers.put("x-request-id", requestId);
    return new QueuedWrite(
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
    if (RequestTarget.parse(target) == null || (host != null && !RequestHead.isHost(host))) {
      throw new IllegalArgumentException("its target or host is not valid");
    }
    HeaderList fields = new HeaderList();
    headers.forEach(fields::add);
    return new RequestHead(
        HttpMethod.valueOf(method),
        target,
        host,
        HttpProtocol.HTTP_1_1,
        fields,
        bodyLength,
        bodyLength > 0,
        new RemotePeer(caller, caller.toString(), secure));
  }
}
