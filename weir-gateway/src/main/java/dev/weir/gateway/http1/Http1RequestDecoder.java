package dev.weir.gateway.http1;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.request.AbsoluteUrl;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.ContentLengthNotAllowedException;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Netty's decoder, and the checks on a header section that it leaves to a server. */
final class Http1RequestDecoder extends HttpRequestDecoder implements Http1Reader.DecodeFunction {
  Http1RequestDecoder(int maxHeaderBytes) {
    super(Http1Reader.config(maxHeaderBytes, HeaderList::new));
  }

  @Override
  public void decode(ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
      throws Exception {
    super.decode(context, input, decoded);
  }

  /** Why this header section cannot be served, or null. */
  static @Nullable ProblemResponse problem(HttpRequest request) {
    Throwable failure = request.decoderResult().cause();
    if (failure != null) {
      return problem(failure);
    }
    HeaderList headers = (HeaderList) request.headers();
    boolean old = request.protocolVersion().equals(HttpVersion.HTTP_1_0);
    if (!old && !request.protocolVersion().equals(HttpVersion.HTTP_1_1)) {
      return ProblemResponse.BAD_VERSION;
    }
    int host = headers.indexOf(HttpHeaderNames.HOST, 0);
    if (host < 0
        ? !old
        : !RequestHead.isHost(headers.value(host))
            || headers.indexOf(HttpHeaderNames.HOST, host + 1) >= 0) {
      return ProblemResponse.BAD_HOST;
    }
    if (headers.contains(HttpHeaderNames.TRANSFER_ENCODING)
        && !HopByHopHeaders.isOnlyChunked(headers)) {
      return ProblemResponse.BAD_FRAMING;
    }
    String expect = headers.get(HttpHeaderNames.EXPECT);
    if (expect != null && !HttpHeaderValues.CONTINUE.contentEqualsIgnoreCase(expect)) {
      return ProblemResponse.BAD_EXPECTATION;
    }
    if (request.uri().equals("*") && !request.method().equals(HttpMethod.OPTIONS)) {
      return ProblemResponse.BAD_TARGET;
    }
    return request.method().equals(HttpMethod.CONNECT) ? ProblemResponse.NO_TUNNELS : null;
  }

  static ProblemResponse problem(Throwable failure) {
    if (failure instanceof TooLongHttpLineException) {
      return ProblemResponse.TARGET_TOO_LONG;
    }
    if (failure instanceof ContentLengthNotAllowedException) {
      return ProblemResponse.BAD_FRAMING;
    }
    return failure instanceof TooLongHttpHeaderException
        ? ProblemResponse.HEADERS_TOO_LARGE
        : ProblemResponse.MALFORMED;
  }

  /**
   * The header section of a sound request. An absolute target gives the host, in place of the
   * header.
   */
  static RequestHead head(HttpRequest request, RemotePeer peer) {
    HeaderList headers = (HeaderList) request.headers();
    String target = request.uri();
    String host = headers.get(HttpHeaderNames.HOST);
    AbsoluteUrl url = target.startsWith("/") ? null : AbsoluteUrl.split(target);
    if (url != null && RequestHead.isHost(url.host())) {
      host = url.host();
      target = url.target();
    }
    long length = HopByHopHeaders.contentLength(request);
    return new RequestHead(
        request.method(),
        target,
        host == null || host.isEmpty() ? null : host,
        request.protocolVersion().minorVersion() == 0
            ? HttpProtocol.HTTP_1_0
            : HttpProtocol.HTTP_1_1,
        headers,
        length,
        length > 0 || headers.contains(HttpHeaderNames.TRANSFER_ENCODING),
        peer);
  }
}
