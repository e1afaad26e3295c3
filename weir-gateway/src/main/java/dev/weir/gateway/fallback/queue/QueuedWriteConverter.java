package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes a queued write of a request, and a request of a queued write. */
final class QueuedWriteConverter {
  private QueuedWriteConverter() {}

  static QueuedWrite of(
      String route,
      RequestHead request,
      IpAddress address,
      @Nullable String client,
      String requestId,
      Map<String, String> placeholders,
      Instant now,
      CredentialStripper stripper) {
    String id = UUID.randomUUID().toString();
    Map<String, String> headers = stripper.headers(request);
    headers.merge("idempotency-key", id, (sent, own) -> sent.isBlank() ? own : sent);
    headers.put("x-request-id", requestId);
    return new QueuedWrite(
        id,
        now,
        route,
        request.method(),
        stripper.target(request.target()),
        request.host(),
        request.from().secure(),
        headers,
        address.toString(),
        stripper.client(client, request),
        placeholders);
  }

  /**
   * The request to deliver. Anyone may have published the message, so it is checked like a
   * client's.
   *
   * @throws RuntimeException if it makes no valid request
   */
  static RequestHead head(QueuedWrite write, int bodyLength) {
    String target = write.target();
    String host = write.host();
    IpAddress address = IpAddress.parse(write.address());
    if (RequestTarget.parse(target) == null || (host != null && !RequestHead.isHost(host))) {
      throw new IllegalArgumentException("its target or host is not valid");
    }
    HeaderList headers = new HeaderList();
    write.headers().forEach(headers::add);
    return new RequestHead(
        HttpMethod.valueOf(write.method()),
        target,
        host,
        HttpProtocol.HTTP_1_1,
        headers,
        bodyLength,
        bodyLength > 0,
        new RemotePeer(address, address.toString(), write.secure()));
  }
}
