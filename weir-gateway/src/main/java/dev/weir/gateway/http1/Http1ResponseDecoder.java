package dev.weir.gateway.http1;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.logging.ExceptionCauseChain;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpConstants;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpVersion;
import java.util.HexFormat;
import java.util.List;

/**
 * Netty's decoder, made to accept the irregular responses that can be read in only one way. Weir
 * frames each response afresh, so no client sees the irregularity.
 *
 * <p>Netty has no lenient mode for chunks. So this follows the decoder through a chunked body, and
 * gives it each irregular size line or line end in the standard spelling.
 */
final class Http1ResponseDecoder extends HttpResponseDecoder implements Http1Reader.DecodeFunction {
  /** What the decoder expects next. */
  private enum DecoderState {
    CHUNK_SIZE,
    CHUNK_DATA,
    CHUNK_END,
    OTHER
  }

  boolean headRequest;

  private DecoderState expecting = DecoderState.OTHER;
  private int chunkBytesLeft;
  private boolean irregular;

  Http1ResponseDecoder() {
    super(
        Http1Reader.config(ResponseHead.MAX_BYTES, LenientResponseHeaders::new)
            // Small servers end lines with a bare LF, and nothing here depends on how a line ended.
            .setStrictLineParsing(false)
            .setAllowDuplicateContentLengths(true)
            .setUseRfc9112TransferEncoding(false));
  }

  /** Whether a response has needed repair, so that its server's framing cannot be relied on. */
  boolean sawIrregularity() {
    return irregular;
  }

  /** Why a message could not be decoded, as a fixed text. */
  static String cause(Throwable failure) {
    ExceptionCauseChain chain = new ExceptionCauseChain(failure);
    if (chain.has(TooLongFrameException.class)) {
      return "its response has over 256 headers or 256 kB of them, or a line that is too long";
    }
    if (chain.says("content-length")) {
      return "its response has a Content-Length that is not one number";
    }
    return chain.says("colon")
        ? "its response has a header line with no colon"
        : "its response is not valid HTTP/1; see 'protocol', and the scheme of its URL";
  }

  @Override
  public void decode(ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
      throws Exception {
    switch (expecting) {
      case CHUNK_SIZE -> decodeChunkSize(context, input, decoded);
      case CHUNK_DATA -> decodeChunkData(context, input, decoded);
      case CHUNK_END -> decodeChunkEnd(context, input, decoded);
      case OTHER -> {
        super.decode(context, input, decoded);
        if (!decoded.isEmpty() && decoded.get(0) instanceof DefaultHttpResponse response) {
          onHead(response);
        }
      }
    }
  }

  private void onHead(DefaultHttpResponse response) {
    LenientResponseHeaders headers = (LenientResponseHeaders) response.headers();
    irregular |= headers.wasRepaired();
    if (isContentAlwaysEmpty(response)) {
      headers.remove(HttpHeaderNames.TRANSFER_ENCODING);
    } else if (response.decoderResult().isSuccess() && HopByHopHeaders.isOnlyChunked(headers)) {
      expecting = DecoderState.CHUNK_SIZE;
      if (!response.protocolVersion().equals(HttpVersion.HTTP_1_1)) {
        handleTransferEncodingChunkedWithContentLength(response);
      }
    }
  }

  /** The chunks decide, as RFC 9112, 6.3 has it for an intermediary. */
  @Override
  protected void handleTransferEncodingChunkedWithContentLength(HttpMessage message) {
    irregular = true;
    super.handleTransferEncodingChunkedWithContentLength(message);
  }

  /** Takes a size, then any spaces, then any extension, then CRLF or LF. */
  private void decodeChunkSize(ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
      throws Exception {
    int start = input.readerIndex();
    int lineFeed = input.indexOf(start, input.writerIndex(), HttpConstants.LF);
    int digitsEnd = start;
    long size = 0;
    while (digitsEnd < lineFeed
        && size <= Integer.MAX_VALUE
        && HexFormat.isHexDigit(input.getByte(digitsEnd))) {
      size = 16 * size + HexFormat.fromHexDigit(input.getByte(digitsEnd++));
    }
    if (digitsEnd == start || size > Integer.MAX_VALUE || !isPadding(input, digitsEnd, lineFeed)) {
      // The decoder waits for the rest of the line, or refuses it.
      super.decode(context, input, decoded);
      return;
    }

    if (digitsEnd == lineFeed - 1 && input.getByte(digitsEnd) == HttpConstants.CR) {
      decodeUpTo(lineFeed + 1, context, input, decoded);
    } else {
      input.readerIndex(lineFeed + 1);
      decodeInstead(Long.toHexString(size) + "\r\n", context, decoded);
    }
    chunkBytesLeft = (int) size;
    expecting = size == 0 ? DecoderState.OTHER : DecoderState.CHUNK_DATA;
  }

  private static boolean isPadding(ByteBuf input, int start, int lineFeed) {
    int end = input.getByte(lineFeed - 1) == HttpConstants.CR ? lineFeed - 1 : lineFeed;
    int at = start;
    while (at < end && (input.getByte(at) == ' ' || input.getByte(at) == '\t')) {
      at++;
    }
    return at == end || (input.getByte(at) == ';' && input.indexOf(at, end, HttpConstants.CR) < 0);
  }

  private void decodeChunkData(ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
      throws Exception {
    int bytes = Math.min(chunkBytesLeft, input.readableBytes());
    decodeUpTo(input.readerIndex() + bytes, context, input, decoded);
    chunkBytesLeft -= bytes;
    if (chunkBytesLeft == 0) {
      expecting = DecoderState.CHUNK_END;
    }
  }

  private void decodeChunkEnd(ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
      throws Exception {
    int start = input.readerIndex();
    if (input.isReadable() && input.getByte(start) == HttpConstants.LF) {
      input.skipBytes(1);
      decodeInstead("\r\n", context, decoded);
    } else {
      super.decode(context, input, decoded);
    }
    if (input.readerIndex() > start) {
      expecting = DecoderState.CHUNK_SIZE;
    }
  }

  /** Keeps the decoder from running on into the next part of the body. */
  private void decodeUpTo(
      int end, ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
      throws Exception {
    int written = input.writerIndex();
    input.writerIndex(end);
    try {
      super.decode(context, input, decoded);
    } finally {
      input.writerIndex(written);
    }
  }

  private void decodeInstead(String line, ChannelHandlerContext context, List<Object> decoded)
      throws Exception {
    irregular = true;
    super.decode(context, Unpooled.wrappedBuffer(line.getBytes(US_ASCII)), decoded);
  }

  @Override
  protected boolean isContentAlwaysEmpty(HttpMessage message) {
    return headRequest || super.isContentAlwaysEmpty(message);
  }
}
