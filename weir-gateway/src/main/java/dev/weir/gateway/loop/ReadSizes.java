package dev.weir.gateway.loop;

import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelConfig;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.util.internal.PlatformDependent;
import java.util.function.BooleanSupplier;

/**
 * How much a connection reads at once. Each read of a body becomes a send, so a large body costs a
 * third less in large reads. But a caller that stalls holds on to its last few, so those are made
 * only while memory is plentiful.
 */
final class ReadSizes extends DefaultMaxMessagesRecvByteBufAllocator {
  static final int SMALL = 16 * 1024;
  static final int MEDIUM = 64 * 1024;
  static final int LARGE = 256 * 1024;

  /** For large buffers Netty's default allocator keeps making and clearing new memory. */
  static final PooledByteBufAllocator POOL = PooledByteBufAllocator.DEFAULT;

  private static final long PLENTY_BYTES =
      Math.min(128L << 20, PlatformDependent.maxDirectMemory() / 8);

  private final BooleanSupplier plentiful;

  ReadSizes(int readsInARow) {
    this(readsInARow, () -> POOL.metric().usedDirectMemory() < PLENTY_BYTES);
  }

  ReadSizes(int readsInARow, BooleanSupplier plentiful) {
    super(readsInARow);
    this.plentiful = plentiful;
  }

  void applyTo(ChannelConfig connection) {
    connection.setAllocator(POOL).setRecvByteBufAllocator(this);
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
        if (last < SMALL) {
          return SMALL;
        }
        return plentiful.getAsBoolean() ? LARGE : MEDIUM;
      }
    };
  }
}
