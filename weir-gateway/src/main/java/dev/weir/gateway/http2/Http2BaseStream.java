package dev.weir.gateway.http2;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One stream of a connection, at either end.
 *
 * <p>Going out, the header block and the latest data are kept back until a flush, so that the end
 * of the message can ride on them. Coming in, data that the listener does not want yet is kept, and
 * its window is not given back: that is what stops the peer.
 */
abstract class Http2BaseStream implements HttpStream, HeaderWriter {
  /** Unsent bytes at which the stream stops being writable, until half have left. */
  private static final int MAX_BACKLOG_BYTES = 64 * 1024;

  /** Data is queued in pieces, since progress shows only when a whole one has left. */
  private static final int PIECE_BYTES = 32 * 1024;

  /** Smaller data is copied if it must queue, or it would pin the buffer that it was read into. */
  private static final int COPY_BYTES = 4 * 1024;

  /** What a queued piece is taken to cost beyond its bytes. */
  private static final int PIECE_OVERHEAD_BYTES = 64;

  /** The window of a stream that has shown a large body, for speed over long distances. */
  static final int WIDE_WINDOW_BYTES = 1024 * 1024;

  /** This object, and Netty's for the stream. */
  private static final int OWN_BYTES = 512;

  final Http2BaseConnection connection;

  /** When a byte last moved either way, or the peer was last asked for more. */
  long activeAt;

  /** How much of the incoming body has arrived. */
  long receivedBytes;

  private @Nullable Http2Stream wire;
  private @Nullable Http2HeaderWriter headerList;
  private @Nullable Http2Headers head;
  private @Nullable ByteBuf latest;
  private long backlog;
  private boolean blocked;
  private boolean closed;

  private @Nullable ByteBuf unread;
  private @Nullable HttpHeaders unreadEnd;
  private boolean endReceived;
  private boolean reading;
  private boolean wide;

  Http2BaseStream(Http2BaseConnection connection, boolean reading) {
    this.connection = connection;
    this.reading = reading;
    this.activeAt = connection.loop.now();
  }

  /** The listener for the stream, or null once it is done. */
  abstract HttpStream.@Nullable BodyListener listener();

  /** A header block or trailers from the peer. */
  abstract void onHeaders(Http2Headers headers, boolean end);

  abstract void onReset(long code);

  /** The stream has closed, properly or not. */
  abstract void onGone();

  /** Passes the end of the incoming message to the listener. */
  abstract void deliverEnd(HttpHeaders trailers);

  /** Gives the stream its place on the connection if it has none, and says whether it has one. */
  boolean open() {
    return true;
  }

  final void bind(Http2Stream wire, boolean endReceived) {
    this.wire = wire;
    this.endReceived = endReceived;
    connection.attach(wire, this);
  }

  /** The stream's number, or 0 while it has none. */
  final int id() {
    return wire == null ? 0 : wire.id();
  }

  final boolean endReceived() {
    return endReceived;
  }

  /** Whether the end of the outgoing message has yet to be written. */
  final boolean isSending() {
    return wire != null && wire.state().localSideOpen();
  }

  final boolean hasBacklog() {
    return backlog > 0;
  }

  final boolean awaitsBody() {
    return reading && !endReceived;
  }

  final Http2HeaderWriter startHead() {
    headerList = new Http2HeaderWriter();
    return headerList;
  }

  @Override
  public final void add(AsciiString name, CharSequence value) {
    requireNonNull(headerList).add(name, value);
  }

  @Override
  public final void add(AsciiString name, long value) {
    add(name, Long.toString(value));
  }

  /**
   * Keeps the header block that {@code around} makes of the headers, until more is sent or flushed.
   */
  final void keepHead(Function<AsciiString[], Http2Headers> around) {
    head = around.apply(requireNonNull(headerList).lines());
    headerList = null;
  }

  @Override
  public void sendData(ByteBuf data) {
    int size = data.readableBytes();
    if (size == 0 || closed) {
      data.release();
      return;
    }
    writeKept(false);
    if (size < COPY_BYTES && backlog > 0) {
      latest = data.copy();
      data.release();
    } else {
      latest = data;
    }
    if (backlog + size >= MAX_BACKLOG_BYTES) {
      blocked = true;
      flush();
    }
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    if (trailers.isEmpty()) {
      if (head == null && latest == null) {
        latest = Unpooled.EMPTY_BUFFER;
      }
      writeKept(true);
    } else {
      writeKept(false);
      writeHeaders(Http2HeaderWriter.trailers(trailers), true);
    }
    connection.flushSoon();
  }

  @Override
  public final void flush() {
    if (head != null || latest != null) {
      writeKept(false);
    }
    connection.flushSoon();
  }

  @Override
  public final boolean isWritable() {
    return !blocked;
  }

  @Override
  public final long bufferedBytes() {
    return OWN_BYTES
        + backlog
        + (latest == null ? 0 : latest.capacity())
        + (unread == null ? 0 : unread.capacity());
  }

  private void writeKept(boolean end) {
    Http2Headers headers = head;
    ByteBuf data = latest;
    head = null;
    latest = null;
    if (headers != null) {
      writeHeaders(headers, end && data == null);
    }
    if (data != null) {
      while (data.readableBytes() > PIECE_BYTES) {
        writePiece(data.readRetainedSlice(PIECE_BYTES), false);
      }
      writePiece(data, end);
    }
  }

  private void writeHeaders(Http2Headers headers, boolean end) {
    if (!closed && open()) {
      ChannelHandlerContext context = connection.context();
      onProgress();
      connection.encoder().writeHeaders(context, id(), headers, 0, end, context.newPromise());
    }
  }

  private void writePiece(ByteBuf piece, boolean end) {
    if (closed) {
      piece.release();
      return;
    }
    int cost = piece.readableBytes() + PIECE_OVERHEAD_BYTES;
    if (backlog == 0) {
      activeAt = connection.loop.now();
    }
    backlog += cost;
    ChannelHandlerContext context = connection.context();
    ChannelPromise written = context.newPromise().addListener(done -> onWritten(cost));
    connection.encoder().writeData(context, id(), piece, 0, end, written);
  }

  private void onWritten(int cost) {
    backlog -= cost;
    if (!closed) {
      onProgress();
    }
    if (blocked && backlog <= MAX_BACKLOG_BYTES / 2) {
      blocked = false;
      // This runs inside a flush, whose caller is not ready to be called back.
      connection.loop.execute(this::onWritable);
    }
  }

  private void onProgress() {
    activeAt = connection.loop.now();
    connection.leeway.earn(1);
  }

  private void onWritable() {
    connection.loop.nanos();
    HttpStream.BodyListener listener = listener();
    if (listener != null && !blocked) {
      UnexpectedErrorLog.run(listener::onWritable, listener::onError);
    }
  }

  /** Takes a frame's data, and says whether its window can be given back at once. */
  boolean onData(ByteBuf data, boolean end) {
    HttpStream.BodyListener listener = listener();
    int size = data.readableBytes();
    receivedBytes += size;
    endReceived = end;
    if (listener == null) {
      return true;
    }
    boolean passed = reading && unread == null;
    if (size > 0) {
      activeAt = connection.loop.now();
      if (passed) {
        widen();
        listener.onData(data.retain());
      } else {
        unread = unread == null ? connection.context().alloc().buffer(size) : unread;
        unread.writeBytes(data);
      }
    }
    if (end) {
      onEnd(EmptyHttpHeaders.INSTANCE);
    } else if (passed) {
      connection.fireReadComplete(this);
    }
    return passed;
  }

  final void onTrailers(Http2Headers headers) {
    HeaderList trailers = Http2HeaderParser.toHeaderList(headers);
    if (trailers != null) {
      onEnd(trailers);
    } else if (connection.tolerate()) {
      reset(Http2Error.PROTOCOL_ERROR);
    }
  }

  final void onEnd(HttpHeaders trailers) {
    endReceived = true;
    unreadEnd = trailers;
    deliver();
  }

  @Override
  public void setReading(boolean reading) {
    if (reading && !this.reading) {
      activeAt = connection.loop.now();
    }
    this.reading = reading;
    deliver();
  }

  private void deliver() {
    HttpStream.BodyListener listener = listener();
    if (!reading || listener == null) {
      return;
    }
    ByteBuf data = unread;
    if (data != null) {
      unread = null;
      giveWindow(data.readableBytes());
      listener.onData(data);
    }
    HttpHeaders trailers = unreadEnd;
    if (trailers != null && listener() != null) {
      unreadEnd = null;
      deliverEnd(trailers);
    }
    if (listener() != null) {
      connection.fireReadComplete(this);
    }
  }

  final void fireReadComplete() {
    HttpStream.BodyListener listener = listener();
    if (listener != null) {
      listener.onReadComplete();
    }
  }

  private void giveWindow(int bytes) {
    try {
      if (!closed && connection.decoder().flowController().consumeBytes(wire, bytes)) {
        connection.flushSoon();
      }
    } catch (Http2Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private void widen() {
    int usual = Http2CodecUtil.DEFAULT_WINDOW_SIZE;
    if (!wide && !endReceived && receivedBytes > usual / 2 && connection.takeWideWindow()) {
      wide = true;
      try {
        connection.decoder().flowController().incrementWindowSize(wire, WIDE_WINDOW_BYTES - usual);
      } catch (Http2Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Lets go of what the listener never took. */
  final void discardUnread() {
    ByteBuf data = unread;
    if (data != null) {
      unread = null;
      giveWindow(data.readableBytes());
      data.release();
    }
  }

  final void reset(Http2Error error) {
    if (wire == null) {
      onClosed();
    } else if (!closed) {
      connection.reset(id(), error);
    }
  }

  final void onClosed() {
    if (closed) {
      return;
    }
    closed = true;
    head = null;
    ReferenceCountUtil.release(latest);
    latest = null;
    if (wide) {
      connection.returnWideWindow();
    }
    onGone();
  }
}
