package dev.weir.gateway.http2;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.budget.ResourceHolder;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.policy.ServerSettings;
import dev.weir.request.IpAddress;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client's HTTP/2 connection. */
public final class Http2ClientConnection extends Http2BaseConnection {
  /** How long a connection that is to go waits for requests that may be on their way already. */
  private static final long LAST_CALL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long MAX_WATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /**
   * An ended connection is read until it is quiet for this long, or at most for the longer time.
   */
  private static final long LINGER_QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** What HPACK adds to the size of each header. */
  private static final int FIELD_OVERHEAD_BYTES = 32;

  private static final int ANY_STREAM = Integer.MAX_VALUE;

  private final ListeningPortContext port;
  private final RemotePeer peer;
  private final int maxStreams;

  /** For the preface, and for a header block that has begun. */
  private final Deadline head;

  /** Looks over the streams while there are any, and else times the idle or ended connection. */
  private final Deadline watch;

  private final Deadline lastCall;
  private ServerSettings.ClientTimeouts timeouts;
  private @Nullable ProblemResponse refusal;
  private int lastStreamId = ANY_STREAM;
  private boolean draining;
  private boolean busy;
  private long lingerUntil;
  private boolean lingering;

  private Http2ClientConnection(
      WorkerEventLoop loop, ListeningPortContext port, RemotePeer peer, ServerSettings serving) {
    super(
        loop,
        Http2Codec.of(true, maxHeadBytes(serving)),
        new Http2Settings().maxConcurrentStreams(serving.maxStreams()),
        serving.maxStreams());
    this.port = port;
    this.peer = peer;
    this.maxStreams = serving.maxStreams();
    this.timeouts = serving.timeouts();
    this.head = loop.deadline(() -> end(Http2Error.NO_ERROR));
    this.watch = loop.deadline(this::onWatch);
    this.lastCall = loop.deadline(this::stopAccepting);
    onHeadUnfinished(true);
  }

  /** Serves a connection whose next bytes are the client's preface. */
  public static Http2ClientConnection install(
      ChannelPipeline pipeline, WorkerEventLoop loop, ListeningPortContext port, RemotePeer peer) {
    Http2ClientConnection server = new Http2ClientConnection(loop, port, peer, port.serving());
    pipeline.addLast(new FrameWriteCoalescer(), server);
    return server;
  }

  /** Room for any header block that HTTP/1 would take, with its cookies split into many headers. */
  private static long maxHeadBytes(ServerSettings serving) {
    return 2L * serving.maxHeaderBytes()
        + RequestHead.MAX_TARGET_BYTES
        + FIELD_OVERHEAD_BYTES * HeaderList.MAX_COUNT;
  }

  /** Answers the requests of a connection that is one too many, and lets go of it soon. */
  public void reject() {
    refusal = ProblemResponse.TOO_MANY_CONNECTIONS;
    lastCall.set(loop.now() + LAST_CALL_NANOS);
  }

  @Override
  public IpAddress client() {
    return peer.address();
  }

  @Override
  public void forEachStream(Consumer<ResourceHolder> visitor) {
    if (connection().numActiveStreams() > 0) {
      for (Http2Stream wire : openStreams()) {
        if (streamOf(wire) instanceof Http2ClientStream stream) {
          visitor.accept(stream);
        }
      }
    }
  }

  @Override
  void onSettings(boolean first) {
    if (first) {
      head.suspend();
      awaitRequest();
    }
  }

  @Override
  void onHeadUnfinished(boolean unfinished) {
    if (unfinished) {
      head.set(loop.now() + timeouts.headers().toNanos());
    } else {
      head.suspend();
    }
  }

  @Override
  void onOpened(Http2Stream wire, Http2Headers headers, boolean end) {
    // One read can open every stream, and each may hold far more than its frame.
    loop.budget().beforeRead(0);
    if (!hasEnded() && accept(wire)) {
      new Http2ClientStream(this, wire, end, peer).start(headers, port, refusal);
      if (refusal != null) {
        drain();
      }
    }
  }

  private boolean accept(Http2Stream wire) {
    if (wire.id() > lastStreamId || connection().numActiveStreams() > maxStreams) {
      if (tolerate()) {
        reset(wire.id(), Http2Error.REFUSED_STREAM);
      }
      return false;
    }
    if (!busy) {
      busy = true;
      timeouts = port.serving().timeouts();
      watchSoon();
    }
    return true;
  }

  @Override
  protected void onStreamError(
      ChannelHandlerContext context,
      boolean outbound,
      Throwable cause,
      Http2Exception.StreamException error) {
    int id = error.streamId();
    if (!outbound && connection().remote().isValidStreamId(id) && id > lastOpened()) {
      // A header block that failed to decode has opened its stream all the same, and a body may
      // follow.
      Http2Stream wire;
      try {
        wire = connection().remote().createStream(id, false);
      } catch (Http2Exception e) {
        end(e.error());
        return;
      }
      if (error instanceof Http2Exception.HeaderListSizeException) {
        if (tolerate() && accept(wire)) {
          port.service()
              .reject(
                  ProblemResponse.HEADERS_TOO_LARGE,
                  new Http2ClientStream(this, wire, false, peer));
        }
        return;
      }
    }
    super.onStreamError(context, outbound, cause, error);
  }

  private int lastOpened() {
    return connection().remote().lastStreamCreated();
  }

  @Override
  int lastAccepted() {
    return Math.min(lastStreamId, lastOpened());
  }

  @Override
  void onTurnEnded() {
    if (connection().numActiveStreams() == 0) {
      if (lastStreamId != ANY_STREAM) {
        end(Http2Error.NO_ERROR);
      } else if (busy) {
        awaitRequest();
      }
    }
  }

  private void awaitRequest() {
    busy = false;
    watch.set(loop.now() + timeouts.keepAlive().toNanos());
  }

  private void watchSoon() {
    watch.set(loop.now() + Math.min(MAX_WATCH_NANOS, timeouts.idle().toNanos() / 4));
  }

  private void onWatch() {
    if (hasEnded()) {
      context().close();
    } else if (!busy) {
      end(Http2Error.NO_ERROR);
    } else {
      watchSoon();
      for (Http2Stream wire : openStreams()) {
        if (streamOf(wire) instanceof Http2ClientStream client) {
          client.watch(timeouts.idle().toNanos());
        }
      }
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
    if (event == ListeningPortContext.DrainEvent.DRAIN) {
      loop.nanos();
      drain();
    } else {
      super.userEventTriggered(context, event);
    }
  }

  /** Warns the client. Its reply to the ping comes after every request that it sent unwarned. */
  private void drain() {
    if (!draining && !hasEnded()) {
      draining = true;
      writeGoAway(lastStreamId, Http2Error.NO_ERROR);
      frameWriter().writePing(context(), false, 0, context().newPromise());
      flushSoon();
      lastCall.set(loop.now() + LAST_CALL_NANOS);
    }
  }

  @Override
  void onPingAnswered() {
    if (draining) {
      stopAccepting();
    }
  }

  private void stopAccepting() {
    if (lastStreamId == ANY_STREAM && !hasEnded()) {
      draining = true;
      lastStreamId = lastOpened();
      if (connection().numActiveStreams() > 0) {
        writeGoAway(lastStreamId, Http2Error.NO_ERROR);
      }
      flushSoon();
    }
  }

  /** Closing with input unread would reset the connection, and the last responses could be lost. */
  @Override
  void onEnded() {
    Channel channel = context().channel();
    lingerUntil = loop.now() + LINGER_NANOS;
    watch.set(lingerUntil);
    // Written from below the outlet, which would call it done at once.
    requireNonNull(channel.pipeline().context(FrameWriteCoalescer.class))
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            sent -> {
              if (sent.isSuccess() && channel instanceof DuplexChannel socket) {
                lingering = true;
                linger();
                socket.shutdownOutput();
              } else {
                context().close();
              }
            });
  }

  private void linger() {
    watch.set(Math.min(lingerUntil, loop.now() + LINGER_QUIET_NANOS));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
    super.channelRead(context, bytes);
    if (lingering) {
      linger();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) throws Exception {
    super.channelInactive(context);
    head.cancel();
    watch.cancel();
    lastCall.cancel();
  }
}
