package dev.weir.gateway.http1;

import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.Protocol;
import dev.weir.gateway.stream.RequestHead;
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

/** Netty's decoder, and the checks on a head that it leaves to a server. */
final class RequestDecoder extends HttpRequestDecoder implements Http1Reader.Decoder {
  RequestDecoder(int maxHeaderBytes) {
    super(Http1Reader.config(maxHeaderBytes));
  }

  @Override
  public void decode(ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
      throws Exception {
    super.decode(context, input, decoded);
  }

  /** Why this head cannot be served, or null. */
  static @Nullable Problem problem(HttpRequest request) {
    Throwable failure = request.decoderResult().cause();
    if (failure != null) {
      return problem(failure);
    }
    Fields headers = (Fields) request.headers();
    boolean old = request.protocolVersion().equals(HttpVersion.HTTP_1_0);
    if (!old && !request.protocolVersion().equals(HttpVersion.HTTP_1_1)) {
      return Problem.BAD_VERSION;
    }
    int host = headers.indexOf(HttpHeaderNames.HOST, 0);
    if (host < 0
        ? !old
        : !RequestHead.isHost(headers.value(host))
            || headers.indexOf(HttpHeaderNames.HOST, host + 1) >= 0) {
      return Problem.BAD_HOST;
    }
    if (headers.contains(HttpHeaderNames.TRANSFER_ENCODING)
        && !ConnectionFields.isOnlyChunked(headers)) {
      return Problem.BAD_FRAMING;
    }
    String expect = headers.get(HttpHeaderNames.EXPECT);
    if (expect != null && !HttpHeaderValues.CONTINUE.contentEqualsIgnoreCase(expect)) {
      return Problem.BAD_EXPECTATION;
    }
    if (request.uri().equals("*") && !request.method().equals(HttpMethod.OPTIONS)) {
      return Problem.BAD_TARGET;
    }
    return request.method().equals(HttpMethod.CONNECT) ? Problem.NO_TUNNELS : null;
  }

  static Problem problem(Throwable failure) {
    if (failure instanceof TooLongHttpLineException) {
      return Problem.TARGET_TOO_LONG;
    }
    if (failure instanceof ContentLengthNotAllowedException) {
      return Problem.BAD_FRAMING;
    }
    return failure instanceof TooLongHttpHeaderException
        ? Problem.HEADERS_TOO_LARGE
        : Problem.MALFORMED;
  }

  /** The head of a sound request. An absolute target gives the host, in place of the field. */
  static RequestHead head(HttpRequest request, Peer peer) {
    Fields headers = (Fields) request.headers();
    String target = request.uri();
    String host = headers.get(HttpHeaderNames.HOST);
    AbsoluteUrl url = target.startsWith("/") ? null : AbsoluteUrl.split(target);
    if (url != null && RequestHead.isHost(url.host())) {
      host = url.host();
      target = url.target();
    }
    long length = ConnectionFields.contentLength(request);
    return new RequestHead(
        request.method(),
        target,
        host == null || host.isEmpty() ? null : host,
        request.protocolVersion().minorVersion() == 0 ? Protocol.HTTP_1_0 : Protocol.HTTP_1_1,
        headers,
        length,
        length > 0 || headers.contains(HttpHeaderNames.TRANSFER_ENCODING),
        peer);
  }
}
