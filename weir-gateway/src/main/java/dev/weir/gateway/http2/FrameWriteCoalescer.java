package dev.weir.gateway.http2;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the small buffers that frames are made of into one. A write counts as done once it is
 * here, so a stream closes with its last frame; the channel's writability still holds data back.
 */
final class FrameWriteCoalescer extends ChannelOutboundHandlerAdapter {
  private static final int COPY_BYTES = 2048;
  private static final int MIN_BATCH_BYTES = 256;
  private static final int MAX_BATCH_BYTES = 16 * 1024;

  private @Nullable ByteBuf batch;
  private int lastBatchBytes;
  private boolean unflushed;

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    ByteBuf bytes = (ByteBuf) message;
    unflushed = true;
    if (bytes.readableBytes() > COPY_BYTES) {
      writeBatch(context);
      context.write(bytes, context.voidPromise());
    } else {
      if (batch == null) {
        batch = context.alloc().ioBuffer(lastBatchBytes + MIN_BATCH_BYTES);
      }
      batch.writeBytes(bytes, bytes.readerIndex(), bytes.readableBytes());
      bytes.release();
      if (batch.readableBytes() >= MAX_BATCH_BYTES) {
        writeBatch(context);
      }
    }
    promise.trySuccess();
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    if (unflushed) {
      unflushed = false;
      writeBatch(context);
      context.flush();
    }
  }

  private void writeBatch(ChannelHandlerContext context) {
    ByteBuf bytes = batch;
    if (bytes != null) {
      batch = null;
      lastBatchBytes = bytes.readableBytes();
      context.write(bytes, context.voidPromise());
    }
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    ReferenceCountUtil.release(batch);
    batch = null;
  }
}
