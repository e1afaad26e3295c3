package dev.weir.gateway.decision;

import dev.weir.engine.Inquiry;
import dev.weir.gateway.proxy.Grpc;
import dev.weir.gateway.proxy.Site;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Problem;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One call of Envoy's {@code ShouldRateLimit}. Envoy lets a request through when it tires of
 * waiting, so no request is held, and one whose call is cancelled is still decided and charged.
 */
final class RateLimitCall implements CallerStream.Listener {
  static final String PATH = "/envoy.service.ratelimit.v3.RateLimitService/ShouldRateLimit";

  /** Before each gRPC message: whether it is compressed, and its length. */
  static final int PREFIX_BYTES = 5;

  private static final int MAX_BYTES = 1 << 20;
  private static final byte[] NOTHING = {};

  private final CallerStream envoy;
  private final Peer peer;
  private final Site site;
  private final Needs needs;
  private byte[] bytes = NOTHING;
  private int length;
  private boolean gone;

  RateLimitCall(CallerStream envoy, Peer peer, Site site, Needs needs) {
    this.envoy = envoy;
    this.peer = peer;
    this.site = site;
    this.needs = needs;
  }

  void start() {
    envoy.listen(this);
    envoy.setReading(true);
  }

  /** The message must be plain ASCII, with no percent sign. */
  static void fail(int code, String message, CallerStream envoy) {
    HeadWriter head = Grpc.EMPTY_ANSWER.start(envoy);
    head.add(Grpc.STATUS, code);
    head.add(Grpc.MESSAGE, message);
    Grpc.EMPTY_ANSWER.finish(head, envoy);
  }

  boolean isGone() {
    return gone;
  }

  @Override
  public void onData(ByteBuf data) {
    int more = data.readableBytes();
    if (more > MAX_BYTES - length) {
      data.release();
      fail(Grpc.RESOURCE_EXHAUSTED, "The message is over 1 MB.", envoy);
      return;
    }
    if (more > bytes.length - length) {
      bytes = Arrays.copyOf(bytes, Math.max(length + more, 2 * length));
    }
    data.readBytes(bytes, length, more).release();
    length += more;
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    if (length < PREFIX_BYTES || ByteBuffer.wrap(bytes).getInt(1) != length - PREFIX_BYTES) {
      fail(Grpc.INVALID_ARGUMENT, "The call needs exactly one message.", envoy);
      return;
    }
    if (bytes[0] != 0) {
      fail(Grpc.UNIMPLEMENTED, "Compressed messages are not supported.", envoy);
      return;
    }
    Descriptors descriptors;
    try {
      descriptors = Descriptors.read(bytes, PREFIX_BYTES, length - PREFIX_BYTES);
    } catch (IOException e) {
      fail(Grpc.INVALID_ARGUMENT, "Not a usable RateLimitRequest: " + e.getMessage(), envoy);
      return;
    }
    ask(descriptors);
  }

  private void ask(Descriptors descriptors) {
    boolean routable = true;
    for (Fact fact : Fact.ALL) {
      routable &= !(descriptors.question.lacks(fact) && needs.missesEntry(fact));
    }
    needs.cannotWait();
    Inquiry inquiry = new Inquiry(descriptors.hits(), false, routable);
    descriptors.question.put(
        site, peer, new RateLimitAnswer(envoy, inquiry, this, descriptors.count()));
  }

  @Override
  public void onHangUp() {
    gone = true;
  }

  @Override
  public void onFault(Problem problem) {
    gone = true;
    envoy.abort();
  }

  @Override
  public void onLull() {}

  @Override
  public void onWritable() {}
}
