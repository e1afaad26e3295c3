package dev.weir.gateway.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.RecvByteBufAllocator.ExtendedHandle;
import org.junit.jupiter.api.Test;

class ReadBufferSizerTest {
  private boolean plentiful = true;
  private final ExtendedHandle reads =
      new ReadBufferSizer(1, () -> plentiful ? ReadBufferSizer.LARGE : ReadBufferSizer.MEDIUM)
          .newHandle();

  private int after(int... sizes) {
    for (int size : sizes) {
      reads.lastBytesRead(size);
    }
    return reads.guess();
  }

  @Test
  void readsGrowWithABodyOutlastTheNextHeadAndShrinkAfterIt() {
    assertThat(after(300, 5000)).isEqualTo(ReadBufferSizer.SMALL);
    assertThat(after(ReadBufferSizer.SMALL)).isEqualTo(ReadBufferSizer.LARGE);
    assertThat(after(100_000, 0, 300)).isEqualTo(ReadBufferSizer.LARGE);
    assertThat(after(300, 300)).isEqualTo(ReadBufferSizer.SMALL);
  }

  @Test
  void readsStopBeingLargeOnceMemoryIsShort() {
    assertThat(after(ReadBufferSizer.LARGE)).isEqualTo(ReadBufferSizer.LARGE);
    plentiful = false;
    assertThat(after(ReadBufferSizer.LARGE)).isEqualTo(ReadBufferSizer.MEDIUM);
  }
}
