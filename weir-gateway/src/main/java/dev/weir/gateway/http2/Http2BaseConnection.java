package dev.weir.gateway.http2;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.budget.ConnectionMemoryEstimator;
import dev.weir.gateway.budget.ResourceHolder;
import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2EventAdapter;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the two ends of HTTP/2 share: handing frames to streams, one flush for each turn of the
 * loop, resets, the caps on a peer, and the end of the connection.
 */
abstract class Http2BaseConnection extends Http2ConnectionHandler implements ResourceHolder {
  /** Netty's codec, with both header tables. */
  private static final int CODEC_BYTES = 16 * 1024;

  private static final int CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;

  /** Data waits in its stream, so only header blocks and control frames can pile up to this. */
  private static final int MAX_UNSENT_BYTES = 4 * 1024 * 1024;

  private static final int MAX_WIDE_STREAMS = 8;

  final WorkerEventLoop loop;
  final Http2FrameAllowance leeway;
  private final Http2WholeFrameReader gate;
  private final Http2Connection.PropertyKey key;
  private final RecentlyResetStreams resets = new RecentlyResetStreams();
  private final List<Http2BaseStream> stirred = new ArrayList<>();
  private final Runnable endTurn = this::endTurn;
  private @Nullable ChannelHandlerContext context;
  private int fixedBytes;
  private long idleSince;
  private int wideStreams;
  private boolean greeted;
  private boolean inRead;
  private boolean turnEnding;
  private boolean ended;

  Http2BaseConnection(
      WorkerEventLoop loop, Http2Codec codec, Http2Settings settings, int maxStreams) {
    super(codec.decoder(), codec.encoder(), settings, /* decoupleCloseAndGoAway= */ true);
    setCumulator(Http2BaseConnection::cumulate);
    this.loop = loop;
    this.leeway = new Http2FrameAllowance(maxStreams, loop.now());
    this.key = connection().newKey();
    FrameListener events = new FrameListener();
    this.gate = codec.gate();
    gate.reportTo(this);
    codec.decoder().frameListener(events);
    connection().addListener(events);
  }

  /** The peer's settings, for the first time or again. */
  abstract void onSettings(boolean first);

  /** A header block on a stream that the peer has just opened. */
  abstract void onOpened(Http2Stream wire, Http2Headers headers, boolean end);

  /** The turn's frames have been flushed, and no stream is in the middle of a call. */
  abstract void onTurnEnded();

  /** The last frame has been written; the socket is to be closed. */
  abstract void onEnded();

  void onHeadUnfinished(boolean unfinished) {}

  void onPingAnswered() {}

  void onGoAway(int lastStreamId) {}

  final ChannelHandlerContext context() {
    return requireNonNull(context);
  }

  final boolean hasEnded() {
    return ended;
  }

  final void attach(Http2Stream wire, Http2BaseStream stream) {
    wire.setProperty(key, stream);
  }

  final @Nullable Http2BaseStream streamOf(@Nullable Http2Stream wire) {
    return wire == null ? null : wire.getProperty(key);
  }

  /** A copy, since Netty puts off the closing of streams while it walks over them. */
  final List<Http2Stream> openStreams() {
    List<Http2Stream> open = new ArrayList<>();
    try {
      connection().forEachActiveStream(open::add);
    } catch (Http2Exception e) {
      throw new IllegalStateException(e);
    }
    return open;
  }

  /**
   * Netty drops decoded bytes only just after a read, when frames that wait to be sent still share
   * the buffer. An upload whose reads never end with a frame would then keep all of its bytes.
   */
  static ByteBuf cumulate(ByteBufAllocator allocator, ByteBuf kept, ByteBuf read) {
    if (kept.refCnt() == 1) {
      kept.discardSomeReadBytes();
    }
    return MERGE_CUMULATOR.cumulate(allocator, kept, read);
  }

  /** Lets one more stream have a wide window, if few enough have. */
  final boolean takeWideWindow() {
    if (wideStreams == MAX_WIDE_STREAMS
        || !loop.budget().reserveWindow(Http2BaseStream.WIDE_WINDOW_BYTES)) {
      return false;
    }
    wideStreams++;
    return true;
  }

  final void returnWideWindow() {
    wideStreams--;
    loop.budget().releaseWindow(Http2BaseStream.WIDE_WINDOW_BYTES);
  }

  /** Gives a stream its read-complete event: after the read that is under way, or else now. */
  final void fireReadComplete(Http2BaseStream stream) {
    if (!inRead) {
      stream.fireReadComplete();
    } else if (stirred.isEmpty() || stirred.get(stirred.size() - 1) != stream) {
      stirred.add(stream);
    }
  }

  /**
   * Flushes once the loop has dealt with every socket that is ready, so that frames share a write.
   */
  final void flushSoon() {
    if (!turnEnding) {
      turnEnding = true;
      loop.execute(endTurn);
    }
  }

  private void endTurn() {
    if (!ended) {
      loop.nanos();
      try {
        flush(context());
        turnEnding = false;
        onTurnEnded();
      } catch (Throwable cause) {
        exceptionCaught(context(), cause);
      }
    }
  }

  final void reset(int id, Http2Error error) {
    resets.add(id);
    resetStream(context(), id, error.code(), context().newPromise());
    flushSoon();
  }

  /** Counts a frame that served no request, and ends the connection at one too many. */
  final boolean tolerate() {
    if (!leeway.spend(loop.now())) {
      end(Http2Error.ENHANCE_YOUR_CALM);
    }
    return !ended;
  }

  final void writeGoAway(int lastStreamId, Http2Error error) {
    frameWriter()
        .writeGoAway(
            context(), lastStreamId, error.code(), Unpooled.EMPTY_BUFFER, context().newPromise());
  }

  /** The last of the peer's streams that may have been acted on. */
  int lastAccepted() {
    return connection().remote().lastStreamCreated();
  }

  /** Says why, breaks off every stream that is left, and closes. */
  final void end(Http2Error error) {
    if (!ended) {
      ended = true;
      writeGoAway(lastAccepted(), error);
      context().flush();
      openStreams().forEach(Http2Stream::close);
      onEnded();
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) throws Exception {
    this.context = context;
    super.handlerAdded(context);
    fixedBytes =
        CODEC_BYTES
            + ConnectionMemoryEstimator.fixedBytes(
                context.pipeline().get(SslHandler.class) != null);
    idleSince = loop.now();
    loop.budget().track(context.channel(), this);
  }

  /** Without what its streams hold. */
  @Override
  public long heldBytes() {
    return fixedBytes
        + internalBuffer().capacity()
        + 2L * gate.unfinishedHeadBytes()
        + ConnectionMemoryEstimator.unsentBytes(context().channel());
  }

  @Override
  public int heldSockets() {
    return 1;
  }

  @Override
  public final long idleSince() {
    return connection().numActiveStreams() == 0 ? idleSince : BUSY;
  }

  @Override
  public final void evict() {
    // First, so that no request takes the connection's end for its client's hang-up.
    forEachStream(ResourceHolder::evict);
    end(Http2Error.ENHANCE_YOUR_CALM);
    drop();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
    loop.nanos();
    loop.budget().beforeRead(((ByteBuf) bytes).readableBytes());
    if (ended) {
      ReferenceCountUtil.release(bytes);
      return;
    }
    inRead = true;
    try {
      super.channelRead(context, bytes);
    } finally {
      inRead = false;
    }
    for (int i = 0; i < stirred.size(); i++) {
      stirred.get(i).fireReadComplete();
    }
    stirred.clear();
    if (context.channel().bytesBeforeWritable() > MAX_UNSENT_BYTES) {
      drop();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) throws Exception {
    loop.nanos();
    ended = true;
    super.channelInactive(context);
  }

  /** Closes without a word. */
  private void drop() {
    ended = true;
    context().close();
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
      loop.failures().report("A connection", cause);
    }
    drop();
  }

  @Override
  protected final void onConnectionError(
      ChannelHandlerContext context,
      boolean outbound,
      Throwable cause,
      @Nullable Http2Exception error) {
    if (error == null) {
      exceptionCaught(context, cause);
    } else {
      end(error.error());
    }
  }

  @Override
  protected void onStreamError(
      ChannelHandlerContext context,
      boolean outbound,
      Throwable cause,
      Http2Exception.StreamException error) {
    int id = error.streamId();
    if (id == 0) {
      end(error.error());
      return;
    }
    Http2Stream wire = connection().stream(id);
    boolean open = wire != null && wire.state() != Http2Stream.State.CLOSED;
    if (ended || (!open && (outbound || resets.contains(id))) || !tolerate()) {
      return;
    }
    boolean head = !outbound && gate.atHead();
    Http2BaseStream stream = streamOf(wire);
    if (head && !open && !resets.isFull()) {
      end(Http2Error.PROTOCOL_ERROR);
    } else {
      boolean late = head && stream != null && stream.endReceived();
      reset(id, late ? Http2Error.STREAM_CLOSED : error.error());
    }
  }

  private final class FrameListener extends Http2EventAdapter {
    @Override
    public void onSettingsRead(ChannelHandlerContext context, Http2Settings settings)
        throws Http2Exception {
      boolean first = !greeted;
      greeted = true;
      if (first) {
        decoder()
            .flowController()
            .incrementWindowSize(connection().connectionStream(), CONNECTION_WINDOW_BYTES);
      }
      onSettings(first);
    }

    @Override
    public void onSettingsAckRead(ChannelHandlerContext context) {
      // The server counts streams itself: Netty would take a refused one's data for a fatal error.
      connection().remote().maxActiveStreams(Integer.MAX_VALUE);
    }

    @Override
    public void onHeadersRead(
        ChannelHandlerContext context,
        int id,
        Http2Headers headers,
        int parent,
        short weight,
        boolean exclusive,
        int padding,
        boolean end) {
      Http2Stream wire = connection().stream(id);
      Http2BaseStream stream = streamOf(wire);
      if (stream == null) {
        onOpened(wire, headers, end);
      } else {
        stream.onHeaders(headers, end);
      }
    }

    @Override
    public int onDataRead(
        ChannelHandlerContext context, int id, ByteBuf data, int padding, boolean end) {
      int size = data.readableBytes();
      Http2BaseStream stream = streamOf(connection().stream(id));
      return stream == null || stream.onData(data, end) ? size + padding : padding;
    }

    @Override
    public void onRstStreamRead(ChannelHandlerContext context, int id, long code) {
      Http2BaseStream stream = streamOf(connection().stream(id));
      if (stream != null) {
        stream.onReset(code);
      }
    }

    @Override
    public void onPushPromiseRead(
        ChannelHandlerContext context, int id, int promised, Http2Headers headers, int padding) {
      end(Http2Error.PROTOCOL_ERROR);
    }

    @Override
    public void onPingAckRead(ChannelHandlerContext context, long data) {
      onPingAnswered();
    }

    @Override
    public void onGoAwayRead(ChannelHandlerContext context, int last, long code, ByteBuf debug) {
      onGoAway(last);
    }

    @Override
    public void onStreamClosed(Http2Stream wire) {
      Http2BaseStream stream = streamOf(wire);
      if (stream != null) {
        stream.onClosed();
      }
      idleSince = loop.now();
      flushSoon();
    }
  }
}
