package dev.weir.gateway.http2;

import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HttpStream;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.ReadOnlyHttp2Headers;
import io.netty.util.AsciiString;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;

/** Headers or trailers, copied and in lower case, until they are encoded. */
final class Http2HeaderWriter {
  private AsciiString[] lines = new AsciiString[24];
  private int size;

  void add(AsciiString name, CharSequence value) {
    if (size == lines.length) {
      lines = Arrays.copyOf(lines, 2 * size);
    }
    lines[size++] = name.toLowerCase();
    lines[size++] = copy(value);
  }

  void addLength(long contentLength) {
    if (contentLength != HttpStream.UNKNOWN_LENGTH) {
      add(HttpHeaderNames.CONTENT_LENGTH, Long.toString(contentLength));
    }
  }

  AsciiString[] lines() {
    return Arrays.copyOf(lines, size);
  }

  /** An HTTP/1 peer's trailers may hold headers that would make the message malformed here. */
  static Http2Headers trailers(HttpHeaders trailers) {
    Http2HeaderWriter head = new Http2HeaderWriter();
    for (Map.Entry<String, String> line : trailers.entries()) {
      AsciiString name = AsciiString.of(line.getKey());
      if (!HttpHeaderValidationUtil.isConnectionHeader(name, false)
          && !HeaderNames.same(name, HttpHeaderNames.CONTENT_LENGTH)) {
        head.add(name, line.getValue());
      }
    }
    return ReadOnlyHttp2Headers.trailers(false, head.lines());
  }

  static AsciiString copy(CharSequence text) {
    byte[] bytes =
        text instanceof AsciiString ascii
            ? ascii.toByteArray()
            : text.toString().getBytes(StandardCharsets.ISO_8859_1);
    return new AsciiString(bytes, false);
  }
}
