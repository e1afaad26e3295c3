package dev.weir.gateway.http2;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.http.StreamFailure;
import dev.weir.gateway.http.UpstreamStream;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.ReadOnlyHttp2Headers;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/**
 * A request to a server on an HTTP/2 connection. It gets its number when its header block is
 * written.
 */
final class Http2UpstreamStream extends Http2BaseStream implements UpstreamStream {
  private final Http2UpstreamConnection client;
  private UpstreamStream.@Nullable ResponseListener listener;
  private AsciiString method = AsciiString.EMPTY_STRING;
  private AsciiString path = AsciiString.EMPTY_STRING;
  private AsciiString authority = AsciiString.EMPTY_STRING;
  private long readsBefore;
  private String cause = "its HTTP/2 connection ended, or it broke that protocol";
  private boolean refused;
  private boolean responded;

  /** Whether the response declared a body. Netty checks its length only once some has come. */
  private boolean bodyOwed;

  Http2UpstreamStream(Http2UpstreamConnection client) {
    super(client, true);
    this.client = client;
  }

  @Override
  public HeaderWriter startRequest(
      RequestHead request,
      String target,
      CharSequence host,
      UpstreamStream.ResponseListener listener) {
    this.listener = listener;
    method = request.httpMethod().asciiName();
    path = Http2HeaderWriter.copy(target);
    authority = Http2HeaderWriter.copy(host);
    Http2HeaderWriter head = startHead();
    head.addLength(request.contentLength());
    if (request.isGrpc()) {
      head.add(HttpHeaderNames.TE, HttpHeaderValues.TRAILERS);
    }
    return this;
  }

  @Override
  public void end() {
    keepHead(
        lines ->
            ReadOnlyHttp2Headers.clientHeaders(
                false, method, path, client.scheme, authority, lines));
  }

  @Override
  boolean open() {
    if (id() != 0) {
      return true;
    }
    Http2Stream wire = client.createStream();
    if (wire == null) {
      onClosed();
      return false;
    }
    readsBefore = client.reads();
    bind(wire, false);
    return true;
  }

  @Override
  void onHeaders(Http2Headers headers, boolean end) {
    if (responded) {
      if (endsShort(true, 0)) {
        refuseResponse();
      } else {
        onTrailers(headers);
      }
      return;
    }
    ResponseHead response = Http2HeaderParser.response(headers);
    if (response != null && !response.isInterim()) {
      int code = response.status().code();
      responded = true;
      bodyOwed =
          response.contentLength() > 0
              && code != 204
              && code != 304
              && !method.equals(HttpMethod.HEAD.asciiName());
    }
    if (response == null || (end && !responded) || endsShort(end, 0)) {
      refuseResponse();
      return;
    }
    requireNonNull(listener).onHead(response);
    if (end) {
      onEnd(EmptyHttpHeaders.INSTANCE);
    } else {
      client.fireReadComplete(this);
    }
  }

  @Override
  boolean onData(ByteBuf data, boolean end) {
    if (!responded || endsShort(end, data.readableBytes())) {
      refuseResponse();
      return true;
    }
    return super.onData(data, end);
  }

  private void refuseResponse() {
    cause = "its HTTP/2 response is malformed";
    reset(Http2Error.PROTOCOL_ERROR);
  }

  private boolean endsShort(boolean end, int moreBytes) {
    return end && bodyOwed && receivedBytes + moreBytes == 0;
  }

  @Override
  void deliverEnd(HttpHeaders trailers) {
    UpstreamStream.ResponseListener currentListener = requireNonNull(listener);
    listener = null;
    if (isSending()) {
      reset(Http2Error.CANCEL);
    }
    currentListener.onEnd(trailers);
  }

  @Override
  void onReset(long code) {
    refused = code == Http2Error.REFUSED_STREAM.code();
    Http2Error error = Http2Error.valueOf(code);
    cause = "it reset the HTTP/2 stream with " + (error == null ? "an unknown code" : error.name());
  }

  @Override
  void onGone() {
    client.onStreamGone();
    if (id() == 0) {
      // This is found out while the listener is sending, when it is not ready to be called back.
      client.loop.execute(
          () -> {
            client.loop.nanos();
            broken(StreamFailure.UNSEEN);
          });
    } else if (!endReceived()) {
      broken(breakage());
    }
  }

  private StreamFailure breakage() {
    if (responded) {
      return StreamFailure.BROKEN;
    }
    if (refused || client.disowns(id())) {
      return StreamFailure.UNSEEN;
    }
    return id() > 1 && client.reads() == readsBefore ? StreamFailure.STALE : StreamFailure.BROKEN;
  }

  private void broken(StreamFailure how) {
    UpstreamStream.ResponseListener currentListener = listener;
    listener = null;
    discardUnread();
    if (currentListener != null) {
      UnexpectedErrorLog.run(() -> currentListener.onBroken(how, cause), currentListener::onError);
    }
  }

  @Override
  HttpStream.@Nullable BodyListener listener() {
    return listener;
  }

  @Override
  public void abort() {
    listener = null;
    discardUnread();
    reset(Http2Error.CANCEL);
  }
}
