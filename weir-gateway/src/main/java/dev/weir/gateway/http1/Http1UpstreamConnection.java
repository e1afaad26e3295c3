package dev.weir.gateway.http1;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.http.StreamFailure;
import dev.weir.gateway.http.UpstreamStream;
import dev.weir.gateway.http1.Http1Writer.BodyFraming;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.request.IpAddress;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpMessage;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/1.1 connection to a server. It carries one request at a time, as that request's stream.
 */
public final class Http1UpstreamConnection extends Http1Connection implements UpstreamStream {
  private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(60);
  private static final long LAST_FRAMES_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final AsciiString KEEP_ALIVE = AsciiString.cached("Keep-Alive");
  private static final AsciiString HOST = AsciiString.cached("Host");

  /** Where a connection waits between requests. */
  public interface IdlePool {
    void onIdle(Http1UpstreamConnection connection);

    void onClosed(Http1UpstreamConnection connection);

    /** The server has ended a connection that had been idle for this long. */
    default void onIdleClosedByServer(long idleNanos) {}
  }

  private final Http1ResponseDecoder decoder;
  private IdlePool home;

  /** The client that alone may use the connection, if it is pinned. */
  private @Nullable IpAddress owner;

  /** A 401 that waits for the end of its request, so that the connection outlives it. */
  private @Nullable ResponseHead earlyChallenge;

  private @Nullable String keepAlive;
  private long idleBeforeRequest;
  private UpstreamStream.@Nullable ResponseListener listener;
  private long idleSince;
  private boolean used;
  private boolean ended;

  private boolean receivedBytes;
  private boolean requestSent;
  private boolean reading;
  private boolean persistent;
  private boolean untilClose;
  private boolean upgradeAsked;
  private boolean upgraded;

  public Http1UpstreamConnection(WorkerEventLoop loop, IdlePool home) {
    this(loop, home, new Http1ResponseDecoder());
  }

  private Http1UpstreamConnection(
      WorkerEventLoop loop, IdlePool home, Http1ResponseDecoder decoder) {
    super(loop, decoder);
    this.home = home;
    this.decoder = decoder;
  }

  /** Takes the connection from its pool for good, since it carries this client's login. */
  public void pin(IdlePool home, IpAddress owner) {
    this.home = home;
    this.owner = owner;
  }

  /** The last response's {@code Keep-Alive} header. */
  public @Nullable String keepAliveHeader() {
    return keepAlive;
  }

  @Override
  public long idleSince() {
    return listener == null ? idleSince : BUSY;
  }

  @Override
  public HeaderWriter startRequest(
      RequestHead request,
      String target,
      CharSequence host,
      UpstreamStream.ResponseListener listener) {
    this.listener = listener;
    idleBeforeRequest = loop.now() - idleSince;
    receivedBytes = false;
    requestSent = false;
    untilClose = false;
    reading = true;
    decoder.headRequest = request.httpMethod().equals(HttpMethod.HEAD);
    deadline.suspend();
    Http1Writer writer = writer();
    writer.firstLine().add(request.httpMethod().asciiName()).add(' ').add(target).add(" HTTP/1.1");
    boolean chunked = request.hasBody() && request.contentLength() == UNKNOWN_LENGTH;
    writer.frame(chunked ? BodyFraming.CHUNKED : BodyFraming.PLAIN, request.contentLength());
    writer.add(HOST, host);
    upgradeAsked = request.isWebSocket();
    if (upgradeAsked) {
      HopByHopHeaders.writeUpgrade(writer);
    }
    return writer;
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    requestSent = true;
    writer().endBody(trailers);
    if (earlyChallenge != null) {
      // The listener is not ready to be called back.
      loop.execute(this::deliverEarlyChallenge);
    }
  }

  private void deliverEarlyChallenge() {
    ResponseHead challenge = earlyChallenge;
    UpstreamStream.ResponseListener to = listener;
    earlyChallenge = null;
    if (challenge != null && to != null) {
      UnexpectedErrorLog.run(() -> to.onHead(challenge), to::onError);
      resume();
    }
  }

  @Override
  public void setReading(boolean reading) {
    this.reading = reading;
    if (reading) {
      resume();
    }
  }

  @Override
  public void abort() {
    listener = null;
    if (upgraded && isOpen()) {
      // A WebSocket ends by closing, and its last frames must get out first.
      flush();
      deadline.set(loop.now() + LAST_FRAMES_NANOS);
      context().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> close());
    } else {
      close();
    }
  }

  @Override
  boolean onBytes() {
    if (listener == null && !upgraded) {
      // Some servers send a 408 before they close an idle connection.
      home.onIdleClosedByServer(loop.now() - idleSince);
      close();
    }
    receivedBytes = true;
    return listener != null;
  }

  // In use, it counts as its request's. Idle, it is nobody's unless it is pinned.

  @Override
  public @Nullable IpAddress client() {
    return owner;
  }

  @Override
  public long bufferedBytes() {
    return super.bufferedBytes()
        + (earlyChallenge == null ? 0 : earlyChallenge.headers().heapBytes());
  }

  @Override
  public long heldBytes() {
    return listener == null ? bufferedBytes() : 0;
  }

  @Override
  public int heldSockets() {
    return listener == null ? 1 : 0;
  }

  @Override
  public void evict() {
    close();
  }

  @Override
  boolean wantsInput() {
    return listener != null && reading && earlyChallenge == null;
  }

  @Override
  void onContent(HttpContent content, @Nullable LastHttpContent end) {
    if (content.decoderResult().isFailure()) {
      content.release();
      broken("its response has an invalid chunk or trailer");
      return;
    }
    requireNonNull(listener).onData(content.content());
    if (end != null && listener != null) {
      complete(end.trailingHeaders());
    }
  }

  @Override
  void onHead(DefaultHttpMessage message) {
    DefaultHttpResponse response = (DefaultHttpResponse) message;
    int code = response.status().code();
    boolean coded = response.headers().contains(HttpHeaderNames.TRANSFER_ENCODING);
    String fault = fault(response, coded);
    if (fault != null) {
      ReferenceCountUtil.release(response);
      broken(fault);
      return;
    }
    long length = HopByHopHeaders.contentLength(response);
    keepAlive = response.headers().get(KEEP_ALIVE);
    persistent = HopByHopHeaders.removeNamed(response);
    if (code == 101) {
      upgraded = true;
      untilClose = true;
      reader.stopDecoding();
    } else if (code < 200) {
      reader.skipEnd();
    } else {
      untilClose = !coded && length == UNKNOWN_LENGTH && !decoder.isContentAlwaysEmpty(response);
    }
    ResponseHead head =
        new ResponseHead(response.status(), (HeaderList) response.headers(), length);
    if (code == 401 && owner != null && persistent && !requestSent && !ended) {
      earlyChallenge = head;
    } else {
      requireNonNull(listener).onHead(head);
    }
  }

  /** Why this header section cannot be relayed, or null. */
  private @Nullable String fault(DefaultHttpResponse response, boolean coded) {
    int code = response.status().code();
    if (response.decoderResult().isFailure()) {
      return Http1ResponseDecoder.cause(response.decoderResult().cause());
    }
    if (code < 100 || code > 999) {
      return "its response has a status that is not three digits";
    }
    if (code == 101 && !(upgradeAsked && grantsWebSocket(response))) {
      return "it switched to a protocol that was not asked for";
    }
    return coded && !HopByHopHeaders.isOnlyChunked(response.headers())
        ? "its response has a Transfer-Encoding other than chunked"
        : null;
  }

  private static boolean grantsWebSocket(HttpResponse response) {
    return HttpHeaderValues.WEBSOCKET.contentEqualsIgnoreCase(
        response.headers().get(HttpHeaderNames.UPGRADE));
  }

  private void complete(HttpHeaders trailers) {
    UpstreamStream.ResponseListener to = requireNonNull(listener);
    listener = null;
    // On a pinned connection, stray bytes could reach only the client whose response they were.
    boolean trusted = owner != null || !decoder.sawIrregularity();
    if (persistent && trusted && requestSent && !ended && reader.isEmpty()) {
      used = true;
      idleSince = loop.now();
      deadline.set(idleSince + MAX_IDLE_NANOS);
      home.onIdle(this);
    } else {
      close();
    }
    to.onEnd(trailers);
  }

  private void broken(String cause) {
    UpstreamStream.ResponseListener to = requireNonNull(listener);
    abort();
    to.onBroken(isStale() ? StreamFailure.STALE : StreamFailure.BROKEN, cause);
  }

  private boolean isStale() {
    return used && !receivedBytes;
  }

  /** The end of the input counts only once all that came before it has been passed on. */
  @Override
  void onPumped() {
    if (ended && wantsInput()) {
      if (untilClose && !failed()) {
        complete(EmptyHttpHeaders.INSTANCE);
      } else if (isStale()) {
        broken("it closed an idle connection just as the request was sent on it");
      } else {
        broken(
            receivedBytes
                ? "it closed the connection before the end of its response"
                : "it closed the connection without a response");
      }
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    loop.nanos();
    ended = true;
    deadline.cancel();
    if (used && !wasClosedByWeir() && (listener == null || isStale())) {
      home.onIdleClosedByServer(listener == null ? loop.now() - idleSince : idleBeforeRequest);
    }
    home.onClosed(this);
    if (listener == null) {
      close();
    } else if (earlyChallenge != null) {
      deliverEarlyChallenge();
    } else {
      resume();
    }
  }

  @Override
  void onDeadline() {
    close();
  }

  @Override
  HttpStream.@Nullable BodyListener listener() {
    return listener;
  }
}
