package dev.weir.gateway.transport;

import dev.weir.gateway.budget.DirectMemory;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;

/**
 * The buffers of every connection. For large buffers Netty's default allocator keeps making and
 * clearing new memory, so this is its pooled one.
 */
public final class BufferPool extends PooledByteBufAllocator implements DirectMemory {
  public static final BufferPool INSTANCE = new BufferPool();

  private BufferPool() {
    super(/* preferDirect= */ true);
  }

  /** The JVM's option to exit on this error does not cover direct memory. */
  @Override
  protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
    try {
      return super.newDirectBuffer(initialCapacity, maxCapacity);
    } catch (OutOfMemoryError e) {
      UnexpectedErrorLog.escalateOutOfMemory(e);
      throw e;
    }
  }

  @Override
  public long reservedBytes() {
    return metric().usedDirectMemory();
  }

  @Override
  public long pinnedBytes() {
    return pinnedDirectMemory();
  }
}
