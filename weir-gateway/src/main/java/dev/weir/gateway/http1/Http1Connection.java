package dev.weir.gateway.http1;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.budget.ConnectionMemoryEstimator;
import dev.weir.gateway.budget.ResourceHolder;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpMessage;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the two ends of HTTP/1 share: decoding on demand, back-pressure and framing. */
abstract class Http1Connection extends ChannelInboundHandlerAdapter
    implements HttpStream, ResourceHolder {
  final WorkerEventLoop loop;
  final Http1Reader reader;
  final Deadline deadline;
  private @Nullable ChannelHandlerContext context;
  private @Nullable Http1Writer writer;
  private int fixedBytes;
  private boolean pumping;
  private boolean socketPaused;
  private boolean failed;
  private boolean closed;

  Http1Connection(WorkerEventLoop loop, Http1Reader.DecodeFunction decoder) {
    this.loop = loop;
    this.reader = new Http1Reader(decoder);
    this.deadline = loop.deadline(this::onDeadline);
  }

  /** Bytes have arrived; says whether they are wanted, now or later. */
  abstract boolean onBytes();

  /** Whether the next header section or piece of a body can be taken now. */
  abstract boolean wantsInput();

  abstract void onHead(DefaultHttpMessage head);

  /** A piece of a body, which for the last is also its {@code end}. */
  abstract void onContent(HttpContent content, @Nullable LastHttpContent end);

  /** Decoding has stopped, for want of input or because none is wanted. */
  abstract void onPumped();

  abstract void onDeadline();

  abstract HttpStream.@Nullable BodyListener listener();

  final ChannelHandlerContext context() {
    return requireNonNull(context);
  }

  final Http1Writer writer() {
    return requireNonNull(writer);
  }

  /** Decodes for as long as input is wanted. A call from within a listener only prolongs that. */
  final void pump() {
    if (pumping) {
      return;
    }
    pumping = true;
    try {
      HttpObject message;
      while (wantsInput() && (message = reader.next(context())) != null) {
        onMessage(message);
      }
    } catch (Throwable e) {
      exceptionCaught(context(), e);
    } finally {
      pumping = false;
    }
    reader.keep();
    if (reader.isFull() != socketPaused) {
      socketPaused = !socketPaused;
      context().channel().config().setAutoRead(!socketPaused);
    }
    onPumped();
  }

  /**
   * It tests for classes: the JVM remembers one interface of each class, so testing for several
   * makes every loop write to the same memory.
   */
  private void onMessage(HttpObject message) {
    if (message instanceof DefaultHttpMessage head) {
      onHead(head);
    } else if (message instanceof DefaultLastHttpContent end) {
      onContent(end, end);
    } else if (message instanceof DefaultHttpContent content) {
      onContent(content, null);
    } else {
      onContent(LastHttpContent.EMPTY_LAST_CONTENT, LastHttpContent.EMPTY_LAST_CONTENT);
    }
  }

  /** Pumps when no read is under way, so that no end of a read will flush what this passes on. */
  final void resume() {
    if (!pumping) {
      pump();
      fireReadComplete();
    }
  }

  private void fireReadComplete() {
    HttpStream.BodyListener listener = listener();
    if (listener != null) {
      listener.onReadComplete();
    }
  }

  /** Whether the connection has met an error, so that its end is no proper end of a body. */
  final boolean failed() {
    return failed;
  }

  /** Whether this end was the one to close. It is sure only while the close is being reported. */
  public final boolean wasClosedByWeir() {
    return closed;
  }

  public final boolean isOpen() {
    return !closed && context().channel().isActive();
  }

  final void close() {
    closed = true;
    reader.discard();
    writer().discard();
    context().close();
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    this.context = context;
    this.writer = new Http1Writer(loop, context);
    fixedBytes =
        ConnectionMemoryEstimator.fixedBytes(context.pipeline().get(SslHandler.class) != null);
    loop.budget().track(context.channel(), this);
  }

  @Override
  public final void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    loop.nanos();
    loop.budget().beforeRead(bytes.readableBytes());
    if (!closed && onBytes()) {
      reader.add(bytes);
      pump();
    } else {
      bytes.release();
    }
  }

  @Override
  public final void channelReadComplete(ChannelHandlerContext context) {
    fireReadComplete();
  }

  @Override
  public final void channelWritabilityChanged(ChannelHandlerContext context) {
    if (isWritable()) {
      // Netty reports this from inside a flush, whose caller is not ready to be called back.
      loop.execute(
          () -> UnexpectedErrorLog.run(this::onWritable, e -> exceptionCaught(context, e)));
    }
  }

  private void onWritable() {
    loop.nanos();
    HttpStream.BodyListener listener = listener();
    if (listener != null && isWritable()) {
      listener.onWritable();
    }
    resume();
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    failed = true;
    // Netty ends a connection itself once its input has failed.
    if (!(cause instanceof IOException)) {
      HttpStream.BodyListener listener = listener();
      if (listener == null) {
        loop.failures().report("A connection", cause);
      } else {
        listener.onError(cause);
      }
      close();
    }
  }

  @Override
  public long bufferedBytes() {
    return fixedBytes
        + reader.heldBytes()
        + writer().heldBytes()
        + ConnectionMemoryEstimator.unsentBytes(context().channel());
  }

  @Override
  public void sendData(ByteBuf data) {
    writer().data(data);
  }

  @Override
  public final void flush() {
    writer().flush();
  }

  @Override
  public final boolean isWritable() {
    return context().channel().isWritable();
  }
}
