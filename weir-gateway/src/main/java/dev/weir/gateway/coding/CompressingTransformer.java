package dev.weir.gateway.coding;

import dev.weir.gateway.transport.BufferPool;
import dev.weir.plugin.BodyTransformer;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compresses a body as it streams. Each part is flushed, so nothing waits for a later one, and the
 * compressor lives only from the first part to the last.
 */
public final class CompressingTransformer implements BodyTransformer {
  private final ResponseCoding coding;
  private final long length;
  private final Runnable onFreed;
  private @Nullable Compressor compressor;
  private long seen;
  private boolean freed;

  /** {@code length} is the body's, or negative. {@code onFreed} runs once, however that ends. */
  public CompressingTransformer(ResponseCoding coding, long length, Runnable onFreed) {
    this.coding = coding;
    this.length = length;
    this.onFreed = onFreed;
  }

  @Override
  public void onData(ByteBuffer data, Consumer<ByteBuffer> out) throws IOException {
    seen += data.remaining();
    compress(data, seen == length, out);
  }

  @Override
  public void onEnd(Consumer<ByteBuffer> out) throws IOException {
    compress(ByteBuffer.allocate(0), true, out);
  }

  /** Writes only after the library has returned, since a write may abort the body and free it. */
  private void compress(ByteBuffer part, boolean last, Consumer<ByteBuffer> out)
      throws IOException {
    if (freed) {
      return;
    }
    ByteBuf output =
        BufferPool.INSTANCE.directBuffer(part.remaining() / 4 + 2 * Compressor.MIN_ROOM);
    try {
      if (compressor == null) {
        compressor = coding.open();
      }
      compressor.compress(part, last, output);
      out.accept(output.nioBuffer());
    } finally {
      output.release();
      if (last) {
        onAbort();
      }
    }
  }

  @Override
  public void onAbort() {
    if (!freed) {
      freed = true;
      onFreed.run();
      if (compressor != null) {
        compressor.close();
      }
    }
  }

  @Override
  public long heldBytes() {
    return freed ? 0 : coding.nativeBytes();
  }
}
