package dev.weir.gateway.proxy;

import dev.weir.gateway.http.ResponseHead;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The start of a server's response, which the client may or may not come to get. */
final class BufferedUpstreamResponse {
  private static final int MAX_BYTES = 64 * 1024;

  final ResponseHead head;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream(0);

  /** Set once the response is whole. */
  @Nullable HttpHeaders trailers;

  BufferedUpstreamResponse(ResponseHead head) {
    this.head = head;
  }

  /** Takes a part of the body, and says whether there is room for more. */
  boolean add(ByteBuf data) {
    body.writeBytes(ByteBufUtil.getBytes(data));
    data.release();
    return body.size() < MAX_BYTES;
  }

  /** The buffer doubles as it grows. */
  long heldBytes() {
    return head.headers().heapBytes() + 2L * body.size();
  }

  void sendBody(Consumer<ByteBuf> client) {
    if (body.size() > 0) {
      client.accept(Unpooled.wrappedBuffer(body.toByteArray()));
    }
  }
}
