package dev.weir.gateway.transport;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import org.jspecify.annotations.Nullable;

/**
 * Puts a connection's flush off until its loop has read from every ready socket, as io_uring does
 * by nature. Sends that come in a row wake their peers less often, and do not take turns with the
 * JVM's code in the processor's caches.
 */
public final class BatchedFlush extends ChannelDuplexHandler implements Runnable {
  private @Nullable ChannelHandlerContext waiting;

  BatchedFlush() {}

  /** Adds a handler as near the socket as it may be, so that its own flushes are batched too. */
  public static void addNext(ChannelPipeline pipeline, ChannelHandler handler) {
    ChannelHandlerContext first = pipeline.context(BatchedFlush.class);
    if (first == null) {
      pipeline.addFirst(handler);
    } else {
      pipeline.addAfter(first.name(), null, handler);
    }
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    if (!context.channel().isWritable()) {
      context.flush();
    } else if (waiting == null) {
      waiting = context;
      context.executor().execute(this);
    }
  }

  @Override
  public void run() {
    ChannelHandlerContext context = waiting;
    if (context != null) {
      waiting = null;
      context.flush();
    }
  }

  /** At the end of its input Netty closes a socket directly, and a response may be waiting. */
  @Override
  @SuppressWarnings("deprecation") // Only the handle knows that the last read found the end.
  public void channelReadComplete(ChannelHandlerContext context) {
    context.fireChannelReadComplete();
    if (waiting != null && context.channel().unsafe().recvBufAllocHandle().lastBytesRead() < 0) {
      run();
    }
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    run();
    context.close(promise);
  }
}
