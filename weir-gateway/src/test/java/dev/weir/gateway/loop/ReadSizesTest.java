package dev.weir.gateway.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.RecvByteBufAllocator.ExtendedHandle;
import org.junit.jupiter.api.Test;

class ReadSizesTest {
  private boolean plentiful = true;
  private final ExtendedHandle reads = new ReadSizes(1, () -> plentiful).newHandle();

  private int after(int... sizes) {
    for (int size : sizes) {
      reads.lastBytesRead(size);
    }
    return reads.guess();
  }

  @Test
  void readsGrowWithABodyOutlastTheNextHeadAndShrinkAfterIt() {
    assertThat(after(300, 5000)).isEqualTo(ReadSizes.SMALL);
    assertThat(after(ReadSizes.SMALL)).isEqualTo(ReadSizes.LARGE);
    assertThat(after(100_000, 0, 300)).isEqualTo(ReadSizes.LARGE);
    assertThat(after(300, 300)).isEqualTo(ReadSizes.SMALL);
  }

  @Test
  void readsStopBeingLargeOnceMemoryIsShort() {
    assertThat(after(ReadSizes.LARGE)).isEqualTo(ReadSizes.LARGE);
    plentiful = false;
    assertThat(after(ReadSizes.LARGE)).isEqualTo(ReadSizes.MEDIUM);
  }
}
