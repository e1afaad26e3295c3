package dev.weir.gateway.decision;

import dev.weir.engine.limit.DecisionServiceQuery;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.proxy.CompiledConfig;
import dev.weir.gateway.proxy.GrpcStatus;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One call of Envoy's {@code ShouldRateLimit}. Envoy lets a request through when it tires of
 * waiting, so no request is held, and one whose call is cancelled is still decided and charged.
 */
final class EnvoyRateLimitCall implements ClientStream.RequestListener {
  static final String PATH = "/envoy.service.ratelimit.v3.RateLimitService/ShouldRateLimit";

  /** Before each gRPC message: whether it is compressed, and its length. */
  static final int PREFIX_BYTES = 5;

  private static final int MAX_BYTES = 1 << 20;
  private static final byte[] NOTHING = {};

  private final ClientStream envoy;
  private final RemotePeer peer;
  private final CompiledConfig config;
  private final RequiredDecisionAttributes needs;
  private byte[] bytes = NOTHING;
  private int length;
  private boolean gone;

  EnvoyRateLimitCall(
      ClientStream envoy,
      RemotePeer peer,
      CompiledConfig config,
      RequiredDecisionAttributes needs) {
    this.envoy = envoy;
    this.peer = peer;
    this.config = config;
    this.needs = needs;
  }

  void start() {
    envoy.listen(this);
    envoy.setReading(true);
  }

  /** The message must be plain ASCII, with no percent sign. */
  static void fail(int code, String message, ClientStream envoy) {
    HeaderWriter head = GrpcStatus.EMPTY_RESPONSE.start(envoy);
    head.add(GrpcStatus.STATUS, code);
    head.add(GrpcStatus.MESSAGE, message);
    GrpcStatus.EMPTY_RESPONSE.finish(head, envoy);
  }

  boolean isGone() {
    return gone;
  }

  @Override
  public void onData(ByteBuf data) {
    int more = data.readableBytes();
    if (more > MAX_BYTES - length) {
      data.release();
      fail(GrpcStatus.RESOURCE_EXHAUSTED, "The message is over 1 MB.", envoy);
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
      fail(GrpcStatus.INVALID_ARGUMENT, "The call needs exactly one message.", envoy);
      return;
    }
    if (bytes[0] != 0) {
      fail(GrpcStatus.UNIMPLEMENTED, "Compressed messages are not supported.", envoy);
      return;
    }
    EnvoyDescriptors descriptors;
    try {
      descriptors = EnvoyDescriptors.read(bytes, PREFIX_BYTES, length - PREFIX_BYTES);
    } catch (IOException e) {
      fail(GrpcStatus.INVALID_ARGUMENT, "Not a usable RateLimitRequest: " + e.getMessage(), envoy);
      return;
    }
    ask(descriptors);
  }

  private void ask(EnvoyDescriptors descriptors) {
    boolean routable = true;
    for (DecisionRequestAttribute attribute : DecisionRequestAttribute.ALL) {
      routable &= !(descriptors.request.lacks(attribute) && needs.missesEntry(attribute));
    }
    needs.cannotWait();
    DecisionServiceQuery decisionQuery =
        new DecisionServiceQuery(descriptors.hits(), false, routable);
    descriptors.request.put(
        config, peer, new EnvoyRateLimitResponse(envoy, decisionQuery, this, descriptors.count()));
  }

  @Override
  public void onHangUp() {
    gone = true;
  }

  @Override
  public void onFault(ProblemResponse problem) {
    gone = true;
    envoy.abort();
  }

  @Override
  public void onError(Throwable cause) {
    envoy.loop().failures().report("A call of the decision service", cause);
    onFault(ProblemResponse.INTERNAL_ERROR);
  }

  @Override
  public long heldBytes() {
    return bytes.length;
  }

  @Override
  public void onReadComplete() {}

  @Override
  public void onWritable() {}
}
