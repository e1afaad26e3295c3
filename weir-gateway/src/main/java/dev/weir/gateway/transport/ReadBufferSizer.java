package dev.weir.gateway.transport;

import io.netty.channel.ChannelConfig;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator.ExtendedHandle;
import io.netty.util.internal.PlatformDependent;
import java.util.function.IntSupplier;

/**
 * How much a connection reads at once. Each read of a body becomes a send, so a large body costs a
 * third less in large reads. But a client that stalls holds on to its last few, so those are made
 * only while memory is plentiful.
 */
public final class ReadBufferSizer extends DefaultMaxMessagesRecvByteBufAllocator {
  static final int SMALL = 16 * 1024;
  static final int MEDIUM = 64 * 1024;
  static final int LARGE = 256 * 1024;

  private static final long PLENTY_BYTES =
      Math.min(128L << 20, PlatformDependent.maxDirectMemory() / 8);

  private static final long TIGHT_BYTES = PlatformDependent.maxDirectMemory() / 5;

  private final IntSupplier bulkSize;

  ReadBufferSizer(int readsInARow) {
    this(readsInARow, ReadBufferSizer::affordable);
  }

  ReadBufferSizer(int readsInARow, IntSupplier bulkSize) {
    super(readsInARow);
    this.bulkSize = bulkSize;
  }

  /** Whether connections should hold as little as they can. */
  public static boolean isMemoryTight() {
    return BufferPool.INSTANCE.reservedBytes() > TIGHT_BYTES;
  }

  private static int affordable() {
    if (isMemoryTight()) {
      return SMALL;
    }
    return BufferPool.INSTANCE.reservedBytes() < PLENTY_BYTES ? LARGE : MEDIUM;
  }

  void applyTo(ChannelConfig connection) {
    connection.setAllocator(BufferPool.INSTANCE).setRecvByteBufAllocator(this);
  }

  @Override
  public ExtendedHandle newHandle() {
    return new MaxMessageHandle() {
      private int last;

      @Override
      public void lastBytesRead(int bytes) {
        super.lastBytesRead(bytes);
        // A body's end is often short, and the next body on its connection is often as large.
        last = bytes > 0 ? Math.max(bytes, last / 2) : last;
      }

      @Override
      public int guess() {
        return last < SMALL ? SMALL : bulkSize.getAsInt();
      }
    };
  }
}
