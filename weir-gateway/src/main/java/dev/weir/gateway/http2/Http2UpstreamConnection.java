package dev.weir.gateway.http2;

import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.http.UpstreamStream;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.request.IpAddress;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.util.AsciiString;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An HTTP/2 connection to a server, which many requests share. Only its loop may call it. */
public final class Http2UpstreamConnection extends Http2BaseConnection {
  /** The most requests at once, whatever the server allows; it bounds the connection's memory. */
  private static final int MAX_STREAMS = 256;

  /** Leaves a number for every stream that has been handed out and has none yet. */
  private static final int LAST_STREAM_ID = Integer.MAX_VALUE - 4 * MAX_STREAMS;

  private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(60);

  /** Who shares out the connection. It is never called from within a call to a stream. */
  public interface ConnectionOwner {
    /** The server's settings have come. */
    void onReady(Http2UpstreamConnection client);

    /** The connection has room, and may have had none before. */
    void onRoom(Http2UpstreamConnection client);

    /** The connection has closed, whether or not it was ever ready. */
    void onClosed(Http2UpstreamConnection client);
  }

  /** How long nothing at all has come since a request was sent. Each stage lasts for its time. */
  private enum LivenessState {
    NONE(0),
    WAITING(1),
    /** The server has been sent settings, which it must acknowledge. */
    PROBED(2),
    /** The connection gets no more requests, and is closed when this stage is over. */
    SUSPECT(20);

    final long nanos;

    LivenessState(int seconds) {
      nanos = TimeUnit.SECONDS.toNanos(seconds);
    }
  }

  final AsciiString scheme;
  private final ConnectionOwner home;
  private final Deadline idle;
  private final Deadline quiet;
  private LivenessState silence = LivenessState.NONE;
  private int streams;
  private int lastStreamId = Integer.MAX_VALUE;
  private long reads;
  private boolean ready;
  private boolean retired;

  private Http2UpstreamConnection(WorkerEventLoop loop, boolean secure, ConnectionOwner home) {
    super(
        loop,
        Http2Codec.of(false, ResponseHead.MAX_BYTES),
        new Http2Settings().pushEnabled(false),
        MAX_STREAMS);
    this.scheme = (secure ? HttpScheme.HTTPS : HttpScheme.HTTP).name();
    this.home = home;
    this.idle = loop.deadline(this::close);
    this.quiet = loop.deadline(this::onQuiet);
    idle.set(loop.now() + MAX_IDLE_NANOS);
  }

  /** Starts HTTP/2 on a connection that is open, and past its handshake if it has TLS. */
  public static Http2UpstreamConnection install(
      ChannelPipeline pipeline, WorkerEventLoop loop, boolean secure, ConnectionOwner home) {
    Http2UpstreamConnection client = new Http2UpstreamConnection(loop, secure, home);
    pipeline.addLast(new FrameWriteCoalescer(), client);
    return client;
  }

  /** Whether it can take one more request now. */
  public boolean hasRoom() {
    return ready
        && !retired
        && !hasEnded()
        && silence != LivenessState.SUSPECT
        && streams < Math.min(MAX_STREAMS, connection().local().maxActiveStreams());
  }

  /** Takes a place, which {@link #hasRoom} has promised, until the stream is done or aborted. */
  public UpstreamStream openStream() {
    streams++;
    idle.suspend();
    return new Http2UpstreamStream(this);
  }

  @Override
  public @Nullable IpAddress client() {
    return null;
  }

  /** In use, it counts as its requests'. */
  @Override
  public long heldBytes() {
    return streams == 0 ? super.heldBytes() : 0;
  }

  @Override
  public int heldSockets() {
    return streams == 0 ? 1 : 0;
  }

  /** Closes now. Requests that are under way break. */
  public void close() {
    end(Http2Error.NO_ERROR);
  }

  /** The next stream, or null if the connection has lost its room since it gave a place. */
  @Nullable Http2Stream createStream() {
    if (hasEnded() || connection().goAwayReceived()) {
      return null;
    }
    int last = connection().local().lastStreamCreated();
    int id = last == 0 ? 1 : last + 2;
    retired |= id >= LAST_STREAM_ID;
    if (silence == LivenessState.NONE) {
      enter(LivenessState.WAITING);
    }
    try {
      return connection().local().createStream(id, false);
    } catch (Http2Exception e) {
      return null;
    }
  }

  void onStreamGone() {
    if (--streams == 0 && !hasEnded()) {
      idle.set(loop.now() + MAX_IDLE_NANOS);
    }
    flushSoon();
  }

  /** How many times bytes have come from the server. */
  long reads() {
    return reads;
  }

  /** Whether the server has said that it will not act on this stream. */
  boolean disowns(int id) {
    return id > lastStreamId;
  }

  private void enter(LivenessState stage) {
    silence = stage;
    quiet.set(loop.now() + stage.nanos);
  }

  private void onQuiet() {
    if (silence == LivenessState.WAITING) {
      // Not a ping: gRPC servers hang up on a client that pings during slow calls.
      encoder().writeSettings(context(), new Http2Settings(), context().newPromise());
      enter(LivenessState.PROBED);
    } else if (silence == LivenessState.PROBED) {
      enter(LivenessState.SUSPECT);
    } else {
      close();
    }
    flushSoon();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
    if (silence == LivenessState.SUSPECT) {
      flushSoon();
    }
    reads++;
    silence = LivenessState.NONE;
    quiet.suspend();
    super.channelRead(context, bytes);
  }

  @Override
  void onSettings(boolean first) {
    if (first) {
      ready = true;
      home.onReady(this);
    } else {
      flushSoon();
    }
  }

  @Override
  void onOpened(Http2Stream wire, Http2Headers headers, boolean end) {
    end(Http2Error.PROTOCOL_ERROR);
  }

  @Override
  void onGoAway(int lastStreamId) {
    this.lastStreamId = Math.min(this.lastStreamId, lastStreamId);
    retired = true;
    flushSoon();
  }

  @Override
  void onTurnEnded() {
    if (hasRoom()) {
      home.onRoom(this);
    } else if (streams == 0 && (retired || silence == LivenessState.SUSPECT)) {
      close();
    }
  }

  @Override
  void onEnded() {
    context().close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) throws Exception {
    super.channelInactive(context);
    idle.cancel();
    quiet.cancel();
    home.onClosed(this);
  }
}
