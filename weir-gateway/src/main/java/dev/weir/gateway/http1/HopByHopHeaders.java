package dev.weir.gateway.http1;

import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.util.AsciiString;
import java.util.List;

/** The headers that describe one hop, which a proxy reads and must not pass on. */
final class HopByHopHeaders {
  static final AsciiString CONNECTION = AsciiString.cached("Connection");
  private static final AsciiString UPGRADE = AsciiString.cached("Upgrade");

  private HopByHopHeaders() {}

  /** Asks for a WebSocket, or grants one. */
  static void writeUpgrade(HeaderWriter head) {
    head.add(CONNECTION, UPGRADE);
    head.add(UPGRADE, HttpHeaderValues.WEBSOCKET);
  }

  /** The declared length of the body, which the decoder has checked. */
  static long contentLength(HttpMessage message) {
    String length = message.headers().get(HttpHeaderNames.CONTENT_LENGTH);
    return length == null ? HttpStream.UNKNOWN_LENGTH : Long.parseLong(length);
  }

  /** Whether the only transfer coding is chunked; any other would be lost on the next hop. */
  static boolean isOnlyChunked(HttpHeaders headers) {
    List<String> codings = headers.getAll(HttpHeaderNames.TRANSFER_ENCODING);
    return codings.size() == 1 && HttpHeaderValues.CHUNKED.contentEqualsIgnoreCase(codings.get(0));
  }

  /**
   * Removes the headers that {@code Connection} names, so that limits see what the next hop will.
   * Returns whether the connection outlives this message.
   */
  static boolean removeNamed(HttpMessage message) {
    boolean persistent = message.protocolVersion().isKeepAliveDefault();
    HttpHeaders headers = message.headers();
    if (!headers.contains(HttpHeaderNames.CONNECTION)) {
      return persistent;
    }
    boolean close = false;
    for (String line : headers.getAll(HttpHeaderNames.CONNECTION)) {
      for (int start = 0, end; start < line.length(); start = end + 1) {
        int comma = line.indexOf(',', start);
        end = comma < 0 ? line.length() : comma;
        String option = line.substring(start, end).trim();
        if (option.equalsIgnoreCase("keep-alive")) {
          persistent = true;
        } else if (option.equalsIgnoreCase("close")) {
          close = true;
        } else if (!option.equalsIgnoreCase("upgrade")) {
          headers.remove(option);
        }
      }
    }
    return persistent && !close;
  }
}
