package dev.weir.gateway.http1;

import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http1.Http1Writer.BodyFraming;
import dev.weir.gateway.tls.TlsCloseHandler;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.policy.ServerSettings;
import dev.weir.request.IpAddress;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.DefaultHttpMessage;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A client's HTTP/1 connection. It serves one request at a time and is that request's stream, so
 * pipelined requests are answered in order.
 */
public final class Http1ClientConnection extends Http1Connection implements ClientStream {
  /** How long the rest of an answered request is read, so that the client can read the response. */
  private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** How long a draining connection waits for a request that may be on its way already. */
  private static final long DRAIN_IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private enum ConnectionState {
    /** Between requests. */
    IDLE,
    /** Some of a header section has arrived. */
    HEAD,
    SERVING,
    /** Answered, with the rest of the body to skip before the next request. */
    SKIPPING,
    /** Answered for the last time; input is dropped until the client closes. */
    CLOSING
  }

  private final ListeningPortContext port;
  private final RemotePeer peer;
  private ServerSettings.ClientTimeouts timeouts;
  private ConnectionState state = ConnectionState.HEAD;
  private ClientStream.@Nullable RequestListener listener;
  private @Nullable ConnectionAttachment attachment;
  private boolean draining;
  private boolean started;
  private boolean respondedBefore;
  private long idleSince;

  private boolean oldProtocol;
  private boolean headRequest;
  private boolean persistent;
  private boolean bodyPending;
  private boolean continueOwed;
  private boolean reading;
  private boolean untilClose;
  private boolean upgraded;

  public Http1ClientConnection(WorkerEventLoop loop, ListeningPortContext port, RemotePeer peer) {
    super(loop, new Http1RequestDecoder(port.serving().maxHeaderBytes()));
    this.port = port;
    this.peer = peer;
    this.timeouts = port.serving().timeouts();
    idleSince = loop.now();
    deadline.set(idleSince + timeouts.headers().toNanos());
  }

  @Override
  boolean onBytes() {
    started = true;
    return state != ConnectionState.CLOSING;
  }

  @Override
  public IpAddress client() {
    IpAddress named = listener == null ? null : listener.client();
    return named == null ? peer.address() : named;
  }

  @Override
  public long heldBytes() {
    return bufferedBytes()
        + (listener == null ? 0 : listener.heldBytes())
        + (attachment == null ? 0 : attachment.heldBytes());
  }

  @Override
  public int heldSockets() {
    return 1 + (listener == null ? 0 : listener.heldSockets());
  }

  @Override
  public long idleSince() {
    return state == ConnectionState.SERVING ? BUSY : idleSince;
  }

  @Override
  public void evict() {
    if (listener != null) {
      fault(ProblemResponse.OVERLOADED);
    } else if (state == ConnectionState.HEAD && started && isWritable()) {
      headRequest = false;
      reject(ProblemResponse.OVERLOADED);
    }
    stop();
    TlsCloseHandler.breakOff(context().channel());
    close();
  }

  @Override
  boolean wantsInput() {
    return switch (state) {
      case IDLE, HEAD -> isWritable();
      case SERVING -> bodyPending && reading;
      case SKIPPING -> true;
      case CLOSING -> false;
    };
  }

  @Override
  void onHead(DefaultHttpMessage message) {
    DefaultHttpRequest request = (DefaultHttpRequest) message;
    state = ConnectionState.SERVING;
    headRequest = request.method().equals(HttpMethod.HEAD);
    ProblemResponse problem = Http1RequestDecoder.problem(request);
    if (problem != null) {
      ReferenceCountUtil.release(request);
      reject(problem);
      return;
    }
    RequestHead head = Http1RequestDecoder.head(request, peer);
    oldProtocol = request.protocolVersion().minorVersion() == 0;
    bodyPending = head.hasBody();
    continueOwed =
        bodyPending && !oldProtocol && request.headers().contains(HttpHeaderNames.EXPECT);
    persistent = HopByHopHeaders.removeNamed(request);
    reading = false;
    if (!bodyPending) {
      reader.skipEnd();
    }
    timeouts = port.serving().timeouts();
    port.service().serve(head, this);
  }

  @Override
  void onContent(HttpContent content, @Nullable LastHttpContent end) {
    ClientStream.RequestListener currentListener = listener;
    Throwable failure = content.decoderResult().cause();
    if (failure != null) {
      fault(ProblemResponse.MALFORMED);
      return;
    }
    boolean last = end != null;
    bodyPending = !last;
    if (currentListener == null) {
      content.release();
      if (last) {
        awaitRequest();
      }
      return;
    }
    currentListener.onData(content.content());
    if (end != null && listener != null) {
      currentListener.onEnd(end.trailingHeaders());
    }
  }

  /** Answers a connection that is one too many, and lets go of it soon. */
  public void reject() {
    if (state == ConnectionState.HEAD && isOpen()) {
      reject(ProblemResponse.TOO_MANY_CONNECTIONS);
      deadline.set(loop.now() + DRAIN_IDLE_NANOS);
    }
  }

  /** Answers for the last time, before any of the request has been served. */
  private void reject(ProblemResponse problem) {
    state = ConnectionState.SERVING;
    persistent = false;
    bodyPending = true;
    port.service().reject(problem, this);
  }

  private void fault(ProblemResponse problem) {
    persistent = false;
    reading = false;
    if (listener != null) {
      listener.onFault(problem);
    } else {
      closeAfterResponse();
    }
  }

  @Override
  void onPumped() {
    if (state == ConnectionState.SERVING) {
      updateClientTimeout();
    } else if (state == ConnectionState.IDLE && started) {
      state = ConnectionState.HEAD;
      Duration allowed = isWritable() ? timeouts.headers() : timeouts.idle();
      deadline.set(loop.now() + allowed.toNanos());
    }
  }

  /** Times the client while it is the one that is waited for. */
  private void updateClientTimeout() {
    if ((bodyPending && reading && !upgraded) || !isWritable()) {
      deadline.set(loop.now() + timeouts.idle().toNanos());
    } else {
      deadline.suspend();
    }
  }

  @Override
  void onDeadline() {
    if (state == ConnectionState.HEAD && started && isWritable()) {
      headRequest = false;
      reject(ProblemResponse.TOO_SLOW);
    } else if (state == ConnectionState.SERVING && isWritable()) {
      if (bodyPending && reading && !upgraded) {
        fault(ProblemResponse.TOO_SLOW);
      }
    } else {
      if (state == ConnectionState.SERVING) {
        TlsCloseHandler.breakOff(context().channel());
      }
      close();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event == ListeningPortContext.DrainEvent.DRAIN) {
      draining = true;
      if (state == ConnectionState.IDLE) {
        deadline.set(idleSince + DRAIN_IDLE_NANOS);
      } else if (state == ConnectionState.CLOSING || (state == ConnectionState.HEAD && !started)) {
        deadline.set(loop.nanos() + DRAIN_IDLE_NANOS);
      }
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    loop.nanos();
    // What a WebSocket's client sent before it closed is still owed to the server.
    for (boolean more = upgraded; more && listener != null && !reader.isEmpty(); more = !reading) {
      setReading(true);
    }
    ClientStream.RequestListener currentListener = listener;
    stop();
    close();
    deadline.cancel();
    if (currentListener != null) {
      currentListener.onHangUp();
    }
  }

  @Override
  HttpStream.@Nullable BodyListener listener() {
    return listener;
  }

  @Override
  public WorkerEventLoop loop() {
    return loop;
  }

  @Override
  public void listen(ClientStream.RequestListener listener) {
    this.listener = listener;
  }

  @Override
  public @Nullable ConnectionAttachment attachment() {
    return attachment;
  }

  @Override
  public boolean attach(ConnectionAttachment attachment) {
    this.attachment = attachment;
    return true;
  }

  @Override
  public void setReading(boolean reading) {
    this.reading = reading;
    if (reading && continueOwed) {
      continueOwed = false;
      startResponse(HttpResponseStatus.CONTINUE, UNKNOWN_LENGTH).end();
      flush();
    }
    if (reading && bodyPending) {
      resume();
    }
  }

  @Override
  public HeaderWriter startResponse(HttpResponseStatus status, long contentLength) {
    int code = status.code();
    Http1Writer writer = writer();
    writer
        .firstLine()
        .add("HTTP/1.1 ")
        .add(status.codeAsText())
        .add(' ')
        .add(status.reasonPhrase());
    if (code == 101) {
      upgrade(writer);
      return writer;
    }
    if (code < 200) {
      writer.frame(BodyFraming.DROPPED, UNKNOWN_LENGTH);
      return writer;
    }
    BodyFraming framing = BodyFraming.PLAIN;
    if (headRequest || code == 204 || code == 304) {
      framing = BodyFraming.DROPPED;
    } else if (contentLength == UNKNOWN_LENGTH && !oldProtocol) {
      framing = BodyFraming.CHUNKED;
    }
    untilClose = framing == BodyFraming.PLAIN && contentLength == UNKNOWN_LENGTH;
    resetOnClose(true);
    writer.frame(framing, code == 204 ? UNKNOWN_LENGTH : contentLength);
    // A client that was never told to continue may or may not send its body.
    if (untilClose || draining || continueOwed || (bodyPending && code == 413)) {
      persistent = false;
    }
    continueOwed = false;
    if (!persistent) {
      writer.add(HopByHopHeaders.CONNECTION, HttpHeaderValues.CLOSE);
    } else if (oldProtocol) {
      writer.add(HopByHopHeaders.CONNECTION, HttpHeaderValues.KEEP_ALIVE);
    }
    return writer;
  }

  /** From here on both bodies are plain bytes that end with the connection. */
  private void upgrade(Http1Writer writer) {
    writer.frame(BodyFraming.PLAIN, UNKNOWN_LENGTH);
    HopByHopHeaders.writeUpgrade(writer);
    reader.stopDecoding();
    upgraded = true;
    persistent = false;
    bodyPending = true;
  }

  @Override
  public void sendData(ByteBuf data) {
    super.sendData(data);
    updateClientTimeout();
  }

  @Override
  public void sendData(AsciiString data) {
    writer().data(data);
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    listener = null;
    respondedBefore = true;
    resetOnClose(false);
    writer().endBody(trailers);
    if (!persistent) {
      closeAfterResponse();
      return;
    }
    if (bodyPending) {
      state = ConnectionState.SKIPPING;
      deadline.set(loop.now() + LINGER_NANOS);
    } else {
      awaitRequest();
    }
    if (!reader.isEmpty()) {
      resume();
    }
  }

  private void awaitRequest() {
    state = ConnectionState.IDLE;
    started = !reader.isEmpty();
    idleSince = loop.now();
    boolean hurry = draining && isWritable();
    deadline.set(idleSince + (hurry ? DRAIN_IDLE_NANOS : timeouts.keepAlive().toNanos()));
  }

  /** Closing with input unread would reset the connection, and the response could be lost. */
  private void closeAfterResponse() {
    closeWhenSent(bodyPending || !reader.isEmpty());
  }

  private void closeWhenSent(boolean linger) {
    stop();
    reader.discard();
    pump();
    deadline.set(loop.now() + (linger ? LINGER_NANOS : timeouts.idle().toNanos()));
    context()
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            sent -> {
              if (linger && sent.isSuccess()) {
                TlsCloseHandler.shutDownOutput(context().channel());
              } else {
                close();
              }
            });
  }

  @Override
  public void abort() {
    stop();
    flush();
    if (respondedBefore && !untilClose && !upgraded && isOpen()) {
      // An earlier response may still be on its way, and a reset would cut it too. The framing
      // shows that this one is not whole.
      closeWhenSent(true);
    } else {
      TlsCloseHandler.breakOff(context().channel());
      close();
    }
  }

  /** Only a reset can tell a client that a body which ends with its connection is not whole. */
  private void resetOnClose(boolean reset) {
    if (untilClose && isOpen()) {
      context().channel().config().setOption(ChannelOption.SO_LINGER, reset ? 0 : -1);
    }
  }

  private void stop() {
    state = ConnectionState.CLOSING;
    listener = null;
    if (attachment != null) {
      attachment.close();
      attachment = null;
    }
  }
}
