package dev.weir.gateway.http2;

import dev.weir.gateway.http.HeaderNames;
import io.netty.handler.codec.http2.DefaultHttp2Connection;
import io.netty.handler.codec.http2.DefaultHttp2ConnectionDecoder;
import io.netty.handler.codec.http2.DefaultHttp2ConnectionEncoder;
import io.netty.handler.codec.http2.DefaultHttp2FrameWriter;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.DefaultHttp2LocalFlowController;
import io.netty.handler.codec.http2.DefaultHttp2RemoteFlowController;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameWriter;
import io.netty.handler.codec.http2.Http2HeadersEncoder;
import io.netty.handler.codec.http2.Http2PromisedRequestVerifier;
import io.netty.handler.codec.http2.UniformStreamByteDistributor;

/** Netty's parts for one connection, with validation on. */
record Http2Codec(
    Http2WholeFrameReader gate, Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder) {
  /**
   * A header block over its cap is still decoded, up to this many times the cap, to spare the
   * others.
   */
  private static final int DECODED_PAST_CAP = 4;

  static Http2Codec of(boolean server, long maxHeadBytes) {
    Http2Connection connection = new DefaultHttp2Connection(server, 0);
    UniformStreamByteDistributor turns = new UniformStreamByteDistributor(connection);
    turns.minAllocationChunk(Http2CodecUtil.DEFAULT_MAX_FRAME_SIZE);
    connection.remote().flowController(new DefaultHttp2RemoteFlowController(connection, turns));
    // Only streams' windows hold a peer back, so a stalled stream takes nothing from the others.
    connection.local().flowController(new DefaultHttp2LocalFlowController(connection, 0.5f, true));

    DefaultHttp2HeadersDecoder headers = new DefaultHttp2HeadersDecoder(true, maxHeadBytes);
    try {
      headers.maxHeaderListSize(maxHeadBytes, DECODED_PAST_CAP * maxHeadBytes);
    } catch (Http2Exception e) {
      throw new IllegalArgumentException(e);
    }
    Http2WholeFrameReader gate = new Http2WholeFrameReader(headers);
    // Clients share a server's connection, where compression would let one guess another's headers.
    Http2FrameWriter writer =
        new DefaultHttp2FrameWriter(
            server ? Http2Codec::isNeverRepeated : Http2HeadersEncoder.ALWAYS_SENSITIVE, true);
    Http2ConnectionEncoder encoder = new DefaultHttp2ConnectionEncoder(connection, writer);
    return new Http2Codec(
        gate,
        new DefaultHttp2ConnectionDecoder(
            connection,
            encoder,
            gate,
            Http2PromisedRequestVerifier.ALWAYS_VERIFY,
            /* autoAckSettings= */ true,
            /* autoAckPing= */ true,
            /* validateHeaders= */ true,
            /* validateRequiredPseudoHeaders= */ true),
        encoder);
  }

  /** In HPACK's table, such a header would only push out those that do repeat. */
  private static boolean isNeverRepeated(CharSequence name, CharSequence value) {
    return HeaderNames.same(HeaderNames.REQUEST_ID, name);
  }
}
