package dev.weir.gateway.http2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.budget.DirectMemory;
import dev.weir.gateway.budget.EventLoopResourceBudget;
import dev.weir.gateway.budget.Resource;
import dev.weir.gateway.budget.ResourceBudget;
import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.time.FakeClock;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import org.junit.jupiter.api.Test;

class UploadMemoryTest {
  @Test
  void anUploadWhoseReadsEndInsideFramesKeepsNoDecodedBytes() {
    ByteBufAllocator allocator = UnpooledByteBufAllocator.DEFAULT;
    ByteBuf kept = allocator.buffer().writeZero(9);
    for (int read = 0; read < 1000; read++) {
      kept = Http2BaseConnection.cumulate(allocator, kept, allocator.buffer().writeZero(16_384));
      kept.readRetainedSlice(16_384).release();
    }
    assertThat(kept.capacity()).isLessThanOrEqualTo(4 * 16_384);
    kept.release();
  }

  @Test
  void wideWindowsTogetherGetAQuarterOfTheDirectMemory() {
    DirectMemory unused =
        new DirectMemory() {
          @Override
          public long reservedBytes() {
            return 0;
          }

          @Override
          public long pinnedBytes() {
            return 0;
          }
        };
    ResourceBudget budget =
        new ResourceBudget(new ResourceLimits(1 << 30, 36 << 20, 1000), unused, new FakeClock());
    EventLoopResourceBudget loop = budget.newLoop();
    int granted = 0;
    while (loop.reserveWindow(Http2BaseStream.WIDE_WINDOW_BYTES)) {
      granted++;
    }
    assertThat((long) granted << 20).isEqualTo(budget.limit(Resource.DIRECT_MEMORY) / 4);
    loop.releaseWindow(Http2BaseStream.WIDE_WINDOW_BYTES);
    assertThat(loop.reserveWindow(Http2BaseStream.WIDE_WINDOW_BYTES)).isTrue();
  }
}
