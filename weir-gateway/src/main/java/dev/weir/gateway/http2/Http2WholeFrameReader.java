package dev.weir.gateway.http2;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.DefaultHttp2FrameReader;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameListener;
import io.netty.handler.codec.http2.Http2FrameTypes;
import io.netty.handler.codec.http2.Http2HeadersDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Hands Netty's reader one whole frame at a time. That shows the connection what the reader keeps
 * to itself: a header block that has begun and not ended, and frames that carry nothing.
 */
final class Http2WholeFrameReader extends DefaultHttp2FrameReader {
  private static final int PREFIX_BYTES = Http2CodecUtil.FRAME_HEADER_LENGTH;

  private @Nullable Http2BaseConnection owner;
  private boolean inHead;
  private boolean atHead;
  private int unfinishedHeadBytes;

  Http2WholeFrameReader(Http2HeadersDecoder headers) {
    super(headers);
  }

  void reportTo(Http2BaseConnection owner) {
    this.owner = owner;
  }

  /** Whether the latest frame belongs to a header block or to trailers. */
  boolean atHead() {
    return atHead;
  }

  /** What Netty's reader has gathered of a header block that has not ended. */
  int unfinishedHeadBytes() {
    return unfinishedHeadBytes;
  }

  @Override
  public void readFrame(ChannelHandlerContext context, ByteBuf input, Http2FrameListener listener)
      throws Http2Exception {
    Http2BaseConnection connection = requireNonNull(owner);
    while (input.readableBytes() >= PREFIX_BYTES && !connection.hasEnded()) {
      int at = input.readerIndex();
      int length = input.getUnsignedMedium(at);
      byte type = input.getByte(at + 3);
      byte flags = input.getByte(at + 4);
      if (length > maxFrameSize()) {
        throw Http2Exception.connectionError(Http2Error.FRAME_SIZE_ERROR, "The frame is too large");
      }
      boolean whole = input.readableBytes() >= PREFIX_BYTES + length;
      atHead = type == Http2FrameTypes.HEADERS || type == Http2FrameTypes.CONTINUATION;
      if (atHead) {
        boolean unfinished = !whole || (flags & Http2Flags.END_HEADERS) == 0;
        if (unfinished != inHead) {
          inHead = unfinished;
          connection.onHeadUnfinished(unfinished);
        }
      }
      if (!whole) {
        return;
      }
      unfinishedHeadBytes = inHead ? unfinishedHeadBytes + length : 0;
      ByteBuf frame = input.readSlice(PREFIX_BYTES + length);
      if (!isIdle(type, flags, length) || connection.tolerate()) {
        super.readFrame(context, frame, listener);
      }
    }
  }

  private static boolean isIdle(byte type, byte flags, int length) {
    return switch (type) {
      case Http2FrameTypes.PING, Http2FrameTypes.SETTINGS, Http2FrameTypes.GO_AWAY -> true;
      case Http2FrameTypes.DATA -> length == 0 && (flags & Http2Flags.END_STREAM) == 0;
      default -> false;
    };
  }
}
