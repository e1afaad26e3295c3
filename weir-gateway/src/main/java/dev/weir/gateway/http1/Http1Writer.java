package dev.weir.gateway.http1;

import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.transport.ByteBuilder;
import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/**
 * Frames outgoing messages. A header section and a small body leave as one buffer, so as one write.
 */
final class Http1Writer implements HeaderWriter {
  /** Data up to this size is cheaper to copy than to queue as a buffer of its own. */
  static final int COPY_BYTES = 2048;

  private static final int OWN_BYTES = 2048;

  private static final AsciiString CONTENT_LENGTH = AsciiString.cached("Content-Length");
  private static final AsciiString CHUNKED = AsciiString.cached("Transfer-Encoding: chunked\r\n");
  private static final AsciiString LAST_CHUNK = AsciiString.cached("0\r\n");

  /** What becomes of a body. */
  enum BodyFraming {
    DROPPED,
    PLAIN,
    CHUNKED
  }

  private final WorkerEventLoop loop;
  private final ChannelHandlerContext context;
  private ByteBuilder text;
  private BodyFraming framing = BodyFraming.DROPPED;
  private int room;
  private @Nullable ByteBuf pending;
  private @Nullable ByteBuf own;
  private boolean unflushed;

  Http1Writer(WorkerEventLoop loop, ChannelHandlerContext context) {
    this.loop = loop;
    this.context = context;
    this.text = loop.headScratch();
  }

  /** Starts a header section; its first line, without the line's end, goes to the result. */
  ByteBuilder firstLine() {
    text = loop.headScratch();
    return text;
  }

  /** Ends the first line, and declares how the body is framed. */
  void frame(BodyFraming framing, long contentLength) {
    this.framing = framing;
    endLine();
    if (framing == BodyFraming.CHUNKED) {
      text.add(CHUNKED);
    } else if (contentLength >= 0) {
      add(CONTENT_LENGTH, contentLength);
    }
    room = framing == BodyFraming.PLAIN && contentLength <= COPY_BYTES ? (int) contentLength : 0;
  }

  @Override
  public void add(AsciiString name, CharSequence value) {
    text.addLine(name, value);
  }

  @Override
  public void add(AsciiString name, long value) {
    text.addLine(name, value);
  }

  @Override
  public void end() {
    endLine();
    text.writeTo(space(text.length() + Math.max(room, 0)));
  }

  void data(ByteBuf data) {
    int size = data.readableBytes();
    if (framing == BodyFraming.DROPPED || size == 0) {
      data.release();
      return;
    }
    if (framing == BodyFraming.CHUNKED) {
      firstLine().add(Integer.toHexString(size));
      endLine();
      text.writeTo(space(text.length()));
    }
    if (size <= COPY_BYTES) {
      space(size).writeBytes(data);
      data.release();
    } else {
      writePending();
      write(data);
    }
    if (framing == BodyFraming.CHUNKED) {
      space(2).writeByte('\r').writeByte('\n');
    }
  }

  /** A whole body of Weir's own, whose length was declared. */
  void data(AsciiString body) {
    if (framing != BodyFraming.DROPPED) {
      loop.budget().add(body.length());
      space(body.length()).writeBytes(body.array(), body.arrayOffset(), body.length());
    }
  }

  void endBody(HttpHeaders trailers) {
    if (framing == BodyFraming.CHUNKED) {
      firstLine().add(LAST_CHUNK);
      trailers
          .iteratorCharSequence()
          .forEachRemaining(line -> add(AsciiString.of(line.getKey()), line.getValue()));
      end();
    }
    flush();
  }

  void flush() {
    writePending();
    if (unflushed) {
      unflushed = false;
      context.flush();
    }
  }

  private void endLine() {
    text.add('\r').add('\n');
  }

  private ByteBuf space(int bytes) {
    if (pending != null && pending.writableBytes() < bytes) {
      writePending();
    }
    if (pending == null) {
      pending = fresh(framing == BodyFraming.CHUNKED ? Math.max(bytes, OWN_BYTES) : bytes);
    }
    return pending;
  }

  /** The connection's own buffer if the socket is done with it, which spares the allocator. */
  private ByteBuf fresh(int bytes) {
    if (bytes > OWN_BYTES || (own != null && own.refCnt() > 1)) {
      return context.alloc().ioBuffer(bytes);
    }
    if (own == null) {
      own = context.alloc().ioBuffer(OWN_BYTES);
    }
    return own.clear().retain();
  }

  private void writePending() {
    ByteBuf bytes = pending;
    if (bytes != null) {
      pending = null;
      write(bytes);
    }
  }

  private void write(ByteBuf bytes) {
    unflushed = true;
    context.write(bytes, context.voidPromise());
  }

  /** The buffers that it has not handed to the channel. */
  long heldBytes() {
    return (own == null ? 0L : OWN_BYTES) + (pending == null ? 0 : pending.capacity());
  }

  void discard() {
    if (pending != null) {
      pending.release();
      pending = null;
    }
    if (own != null) {
      own.release();
      own = null;
    }
  }
}
