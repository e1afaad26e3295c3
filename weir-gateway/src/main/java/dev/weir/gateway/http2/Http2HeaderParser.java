package dev.weir.gateway.http2;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.AsciiString;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads decoded header blocks, and makes the checks that keep them safe to write as HTTP/1. */
final class Http2HeaderParser {
  private Http2HeaderParser() {}

  /**
   * The ordinary headers, with cookies on one line. Values are trimmed as the next hop would trim
   * them, so that limits see what it will. Null if a header is invalid or there are too many.
   */
  static @Nullable HeaderList toHeaderList(Http2Headers headers) {
    HeaderList headerList = new HeaderList();
    StringBuilder cookies = null;
    try {
      for (Map.Entry<CharSequence, CharSequence> line : headers) {
        CharSequence name = line.getKey();
        if (HttpHeaderNames.COOKIE.contentEquals(name)) {
          cookies = cookies == null ? new StringBuilder() : cookies.append("; ");
          cookies.append(line.getValue().toString().trim());
        } else if (!Http2Headers.PseudoHeaderName.hasPseudoHeaderFormat(name)) {
          headerList.add(name, line.getValue().toString().trim());
        }
      }
      return cookies == null
          ? headerList
          : headerList.add(HttpHeaderNames.COOKIE, cookies.toString().trim());
    } catch (IllegalArgumentException | TooLongHttpHeaderException e) {
      return null;
    }
  }

  /** The declared length of the body, which the decoder has checked. */
  static long contentLength(HeaderList headerList) {
    String length = headerList.get(HttpHeaderNames.CONTENT_LENGTH);
    return length == null ? HttpStream.UNKNOWN_LENGTH : Long.parseLong(length);
  }

  /** Why this request cannot be served, or null. */
  static @Nullable ProblemResponse problem(
      Http2Headers headers, HeaderList headerList, int maxHeaderBytes) {
    CharSequence method = headers.method();
    if (HttpMethod.CONNECT.asciiName().contentEquals(method)) {
      return ProblemResponse.NO_TUNNELS;
    }
    CharSequence path = headers.path();
    if (path.length() > RequestHead.MAX_TARGET_BYTES) {
      return ProblemResponse.TARGET_TOO_LONG;
    }
    if (headerList.size() == HeaderList.MAX_COUNT || bytes(headerList) > maxHeaderBytes) {
      return ProblemResponse.HEADERS_TOO_LARGE;
    }
    CharSequence scheme = headers.scheme();
    if (method.length() == 0
        || HttpHeaderValidationUtil.validateToken(method) != -1
        || !(HttpScheme.HTTPS.name().contentEqualsIgnoreCase(scheme)
            || HttpScheme.HTTP.name().contentEqualsIgnoreCase(scheme))
        || headers.contains(Http2Headers.PseudoHeaderName.PROTOCOL.value())) {
      return ProblemResponse.MALFORMED;
    }
    if (!isTarget(path.toString(), method)) {
      return ProblemResponse.BAD_TARGET;
    }
    if (!hasOneHost(headers.authority(), headerList)) {
      return ProblemResponse.BAD_HOST;
    }
    String expect = headerList.get(HttpHeaderNames.EXPECT);
    return expect == null || HttpHeaderValues.CONTINUE.contentEqualsIgnoreCase(expect)
        ? null
        : ProblemResponse.BAD_EXPECTATION;
  }

  /**
   * The header block of a sound request. Its authority is a Host header too, as policies may read
   * that.
   */
  static RequestHead request(
      Http2Headers headers, HeaderList headerList, boolean hasBody, RemotePeer peer) {
    String host = headerList.get(HttpHeaderNames.HOST);
    if (host == null) {
      host = headers.authority().toString();
      headerList.add(HttpHeaderNames.HOST, host);
    }
    return new RequestHead(
        HttpMethod.valueOf(headers.method().toString()),
        headers.path().toString(),
        host.isEmpty() ? null : host,
        HttpProtocol.HTTP_2,
        headerList,
        contentLength(headerList),
        hasBody,
        peer);
  }

  /** The header block of a response, or null if it is not valid. */
  static @Nullable ResponseHead response(Http2Headers headers) {
    HeaderList headerList = toHeaderList(headers);
    CharSequence status = headers.status();
    if (headerList == null || status.length() != 3) {
      return null;
    }
    int code = 0;
    for (int i = 0; i < 3; i++) {
      int digit = status.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return null;
      }
      code = 10 * code + digit;
    }
    return code < 100 || code == 101
        ? null
        : new ResponseHead(HttpResponseStatus.valueOf(code), headerList, contentLength(headerList));
  }

  private static int bytes(HeaderList headerList) {
    int bytes = 0;
    for (int i = 0; i < headerList.size(); i++) {
      bytes += headerList.name(i).length() + ": ".length() + headerList.value(i).length();
    }
    return bytes;
  }

  private static boolean isTarget(String path, CharSequence method) {
    if (!path.startsWith("/")) {
      return path.equals("*") && HttpMethod.OPTIONS.asciiName().contentEquals(method);
    }
    for (int i = 0; i < path.length(); i++) {
      if (path.charAt(i) <= ' ' || path.charAt(i) == 0x7f) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasOneHost(@Nullable CharSequence authority, HeaderList headerList) {
    int index = headerList.indexOf(HttpHeaderNames.HOST, 0);
    if (index < 0) {
      return authority != null && RequestHead.isHost(authority.toString());
    }
    String host = headerList.value(index);
    return RequestHead.isHost(host)
        && headerList.indexOf(HttpHeaderNames.HOST, index + 1) < 0
        && (authority == null || AsciiString.contentEqualsIgnoreCase(authority, host));
  }
}
