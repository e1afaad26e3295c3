package dev.weir.gateway.http1;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.transport.ReadBufferSizer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that have arrived on a connection, decoded only when asked. So a paused body or a pipelined
 * request stays as bytes, and the socket is read on for a while, which shows a hang-up.
 */
final class Http1Reader {
  private static final int MAX_BACKLOG_BYTES = 64 * 1024;
  private static final int MAX_BACKLOG_BUFFERS = 16;

  private static final int SHORTEST_FIELD_BYTES = 4;

  /** The one call of Netty's decoders, which they keep protected. */
  interface DecodeFunction {
    void decode(ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
        throws Exception;
  }

  private DecodeFunction decoder;
  private final List<Object> decoded = new ArrayList<>(2);
  private final ArrayDeque<ByteBuf> backlog = new ArrayDeque<>(2);
  private int taken;
  private boolean inputKept;
  private long backlogBytes;

  /**
   * What the decoder has taken and given nothing for yet: the start of a header section, or of
   * trailers.
   */
  private int undecodedBytes;

  /** The decoder keeps room for its longest line for good, which is at most this long. */
  private int largestHeadBytes;

  private @Nullable ByteBuf input;

  Http1Reader(DecodeFunction decoder) {
    this.decoder = decoder;
  }

  static HttpDecoderConfig config(int maxHeaderBytes, Supplier<HeaderList> headers) {
    return new HttpDecoderConfig()
        .setMaxInitialLineLength(RequestHead.MAX_TARGET_BYTES)
        .setHeadersFactory(new HeaderList.HeaderListFactory(headers))
        .setMaxHeaderSize(maxHeaderBytes)
        .setMaxChunkSize(Integer.MAX_VALUE);
  }

  void add(ByteBuf bytes) {
    if (input == null) {
      input = bytes;
      inputKept = false;
    } else {
      backlogBytes += bytes.readableBytes();
      backlog.add(keepable(bytes));
    }
  }

  /** The next header section or piece of a body, or null until more arrives. */
  @Nullable HttpObject next(ChannelHandlerContext context) throws Exception {
    while (taken == decoded.size()) {
      forgetTaken();
      ByteBuf bytes = input;
      if (bytes == null) {
        return null;
      }
      int before = bytes.readableBytes();
      decoder.decode(context, bytes, decoded);
      countDecoded(before - bytes.readableBytes());
      if (!bytes.isReadable()) {
        bytes.release();
        input = backlog.isEmpty() ? null : takeBacklog();
      } else if (bytes.readableBytes() == before && decoded.isEmpty()) {
        if (backlog.isEmpty()) {
          return null;
        }
        input =
            ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), bytes, takeBacklog());
      }
    }
    return (HttpObject) decoded.get(taken++);
  }

  private void countDecoded(int taken) {
    undecodedBytes += taken;
    if (!decoded.isEmpty()) {
      int content =
          decoded.get(0) instanceof DefaultHttpContent part ? part.content().readableBytes() : 0;
      largestHeadBytes = Math.max(largestHeadBytes, undecodedBytes - content);
      undecodedBytes = 0;
    }
  }

  /** The memory that it and its decoder hold. */
  long heldBytes() {
    int headerCount = Math.min(HeaderList.MAX_COUNT, undecodedBytes / SHORTEST_FIELD_BYTES);
    long bytes =
        largestHeadBytes
            + 2L * undecodedBytes
            + (long) headerCount * HeaderList.FIELD_OVERHEAD_BYTES;
    if (input != null) {
      bytes += input.capacity();
      for (ByteBuf waiting : backlog) {
        bytes += waiting.capacity();
      }
    }
    return bytes;
  }

  /** Drops the empty end that the decoder gives together with a header section that has no body. */
  void skipEnd() {
    taken = decoded.size();
  }

  /** Gives everything after the last header section as a body without framing or end. */
  void stopDecoding() {
    skipEnd();
    decoder =
        (context, bytes, out) ->
            out.add(new DefaultHttpContent(bytes.readRetainedSlice(bytes.readableBytes())));
  }

  /** Prepares what is left to wait for a later step. */
  void keep() {
    forgetTaken();
    if (input != null && !inputKept) {
      inputKept = true;
      input = keepable(input);
    }
  }

  /** A few bytes that wait must not hold on to the large buffer that they were read into. */
  private static ByteBuf keepable(ByteBuf bytes) {
    if (bytes.readableBytes() > Http1Writer.COPY_BYTES) {
      return bytes;
    }
    ByteBuf copy = bytes.alloc().ioBuffer(bytes.readableBytes()).writeBytes(bytes);
    bytes.release();
    return copy;
  }

  boolean isEmpty() {
    return input == null && taken == decoded.size();
  }

  boolean isFull() {
    return backlogBytes >= MAX_BACKLOG_BYTES
        || backlog.size() >= MAX_BACKLOG_BUFFERS
        || (backlogBytes > Http1Writer.COPY_BYTES && ReadBufferSizer.isMemoryTight());
  }

  /** Lets go of everything, the decoder's half-read message included. Nothing is decoded after. */
  void discard() {
    decoder = (context, bytes, out) -> bytes.skipBytes(bytes.readableBytes());
    undecodedBytes = 0;
    largestHeadBytes = 0;
    while (taken < decoded.size()) {
      ReferenceCountUtil.release(decoded.get(taken++));
    }
    forgetTaken();
    while (input != null) {
      input.release();
      input = backlog.isEmpty() ? null : takeBacklog();
    }
  }

  private void forgetTaken() {
    if (taken == decoded.size()) {
      decoded.clear();
      taken = 0;
    }
  }

  private ByteBuf takeBacklog() {
    ByteBuf bytes = backlog.remove();
    backlogBytes -= bytes.readableBytes();
    return bytes;
  }
}
