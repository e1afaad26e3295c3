package dev.weir.plugin;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Gathers a body, and writes a function of the whole. */
final class WholeBodyTransformer implements BodyTransformer {
  private final long maxBytes;
  private final OutgoingResponse.BodyFunction function;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();

  WholeBodyTransformer(long maxBytes, OutgoingResponse.BodyFunction function) {
    this.maxBytes = maxBytes;
    this.function = function;
  }

  @Override
  public void onData(ByteBuffer data, Consumer<ByteBuffer> out) throws IOException {
    if (body.size() + (long) data.remaining() > maxBytes) {
      throw new IOException("The body is over " + maxBytes + " bytes; raise max_buffer");
    }
    byte[] part = new byte[data.remaining()];
    data.get(part);
    body.writeBytes(part);
  }

  @Override
  public void onEnd(Consumer<ByteBuffer> out) throws Exception {
    out.accept(ByteBuffer.wrap(function.apply(body.toByteArray())));
  }

  /** The buffer doubles as it grows. */
  @Override
  public long heldBytes() {
    return 2L * body.size();
  }
}
