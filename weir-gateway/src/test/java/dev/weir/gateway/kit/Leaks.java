package dev.weir.gateway.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Fails a test once Netty has found a buffer that was never released. The build installs it. */
public final class Leaks<T> extends ResourceLeakDetector<T> {
  private static final Queue<String> FOUND = new ConcurrentLinkedQueue<>();

  public Leaks(Class<?> type, int samplingInterval) {
    super(type, samplingInterval);
  }

  public Leaks(Class<?> type, int samplingInterval, long maxActive) {
    this(type, samplingInterval);
  }

  static void assertNone() {
    System.gc();
    ByteBufAllocator.DEFAULT.directBuffer(1).release();
    List<String> found = List.copyOf(FOUND);
    FOUND.clear();
    assertThat(found).as("leaked buffers").isEmpty();
  }

  @Override
  protected void reportTracedLeak(String type, String records) {
    FOUND.add(type + records);
  }

  @Override
  protected void reportUntracedLeak(String type) {
    FOUND.add(type);
  }
}
