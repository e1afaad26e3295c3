package dev.weir.gateway.http2;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.budget.ResourceHolder;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.request.IpAddress;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.ReadOnlyHttp2Headers;
import io.netty.util.AsciiString;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A client's request on an HTTP/2 connection. */
final class Http2ClientStream extends Http2BaseStream implements ClientStream, ResourceHolder {
  /** A reset any sooner, with no response begun, looks like a flood more than a change of mind. */
  private static final long HASTY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /**
   * How long, and how much of, an answered request is read before it is reset. Some clients lose a
   * response whose reset is right behind it.
   */
  private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final int GRACE_BYTES = 4 * 1024 * 1024;

  private final RemotePeer peer;
  private final long startedAt;
  private ClientStream.@Nullable RequestListener listener;
  private HttpResponseStatus status = HttpResponseStatus.CONTINUE;
  private boolean headRequest;
  private boolean continueOwed;
  private boolean dropsBody;

  Http2ClientStream(
      Http2BaseConnection connection, Http2Stream wire, boolean endReceived, RemotePeer peer) {
    super(connection, false);
    this.peer = peer;
    startedAt = activeAt;
    bind(wire, endReceived);
  }

  /** Hands the request to the port's service, to be served or rejected. */
  void start(Http2Headers headers, ListeningPortContext port, @Nullable ProblemResponse refusal) {
    headRequest = HttpMethod.HEAD.asciiName().contentEquals(headers.method());
    HeaderList headerList = Http2HeaderParser.toHeaderList(headers);
    if (headerList == null) {
      boolean many = headers.size() > HeaderList.MAX_COUNT;
      port.service()
          .reject(many ? ProblemResponse.HEADERS_TOO_LARGE : ProblemResponse.MALFORMED, this);
      return;
    }
    ProblemResponse problem =
        refusal != null
            ? refusal
            : Http2HeaderParser.problem(headers, headerList, port.serving().maxHeaderBytes());
    if (problem != null) {
      port.service().reject(problem, this);
      return;
    }
    continueOwed = !endReceived() && headerList.contains(HttpHeaderNames.EXPECT);
    port.service()
        .serve(Http2HeaderParser.request(headers, headerList, !endReceived(), peer), this);
  }

  /** Times the client while it is the one that is waited for. */
  void watch(long idleNanos) {
    long quiet = connection.loop.now() - activeAt;
    if (hasBacklog()) {
      if (quiet >= idleNanos) {
        reset(Http2Error.CANCEL);
      }
    } else if (!isSending()) {
      if (quiet >= GRACE_NANOS) {
        reset(Http2Error.NO_ERROR);
      }
    } else if (listener != null && awaitsBody() && quiet >= idleNanos) {
      listener.onFault(ProblemResponse.TOO_SLOW);
    }
  }

  @Override
  public IpAddress client() {
    IpAddress named = listener == null ? null : listener.client();
    return named == null ? peer.address() : named;
  }

  @Override
  public long heldBytes() {
    return bufferedBytes() + (listener == null ? 0 : listener.heldBytes());
  }

  @Override
  public int heldSockets() {
    return listener == null ? 0 : listener.heldSockets();
  }

  @Override
  public long idleSince() {
    return BUSY;
  }

  @Override
  public void evict() {
    boolean noResponse = status.code() < 200;
    if (listener != null) {
      listener.onFault(ProblemResponse.OVERLOADED);
    }
    if (!noResponse) {
      reset(Http2Error.ENHANCE_YOUR_CALM);
    }
  }

  @Override
  boolean onData(ByteBuf data, boolean end) {
    boolean consumed = super.onData(data, end);
    if (!end && !isSending() && receivedBytes > GRACE_BYTES) {
      reset(Http2Error.NO_ERROR);
    }
    return consumed;
  }

  @Override
  void onHeaders(Http2Headers headers, boolean end) {
    onTrailers(headers);
  }

  @Override
  void deliverEnd(HttpHeaders trailers) {
    requireNonNull(listener).onEnd(trailers);
  }

  @Override
  void onReset(long code) {
    if (status.code() < 200 && connection.loop.now() - startedAt < HASTY_NANOS) {
      connection.tolerate();
    }
  }

  @Override
  void onGone() {
    ClientStream.RequestListener currentListener = listener;
    stopListening();
    if (currentListener != null) {
      currentListener.onHangUp();
    }
  }

  private void stopListening() {
    listener = null;
    discardUnread();
  }

  @Override
  HttpStream.@Nullable BodyListener listener() {
    return listener;
  }

  @Override
  public WorkerEventLoop loop() {
    return connection.loop;
  }

  @Override
  public void listen(ClientStream.RequestListener listener) {
    this.listener = listener;
  }

  @Override
  public void setReading(boolean reading) {
    if (reading && continueOwed) {
      continueOwed = false;
      startResponse(HttpResponseStatus.CONTINUE, UNKNOWN_LENGTH).end();
    }
    super.setReading(reading);
  }

  @Override
  public HeaderWriter startResponse(HttpResponseStatus status, long contentLength) {
    this.status = status;
    int code = status.code();
    Http2HeaderWriter head = startHead();
    if (code >= 200) {
      continueOwed = false;
      dropsBody = headRequest || code == 204 || code == 304;
      head.addLength(code == 204 ? UNKNOWN_LENGTH : contentLength);
    }
    return this;
  }

  @Override
  public void end() {
    keepHead(lines -> ReadOnlyHttp2Headers.serverHeaders(false, status.codeAsText(), lines));
    if (status.code() < 200) {
      flush();
    }
  }

  @Override
  public void sendData(ByteBuf data) {
    if (dropsBody) {
      data.release();
    } else {
      super.sendData(data);
    }
  }

  @Override
  public void sendData(AsciiString data) {
    connection.loop.budget().add(data.length());
    sendData(Unpooled.wrappedBuffer(data.toByteArray()));
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    stopListening();
    receivedBytes = 0;
    super.sendEnd(trailers);
  }

  @Override
  public void abort() {
    stopListening();
    // What the window allows goes first, as it would over HTTP/1.
    flush();
    connection.flush(connection.context());
    reset(Http2Error.INTERNAL_ERROR);
  }

  @Override
  public void requireHttp1() {
    stopListening();
    reset(Http2Error.HTTP_1_1_REQUIRED);
  }
}
