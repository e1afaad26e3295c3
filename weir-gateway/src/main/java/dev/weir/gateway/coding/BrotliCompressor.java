package dev.weir.gateway.coding;

import com.aayushatharva.brotli4j.encoder.Encoder;
import com.aayushatharva.brotli4j.encoder.EncoderJNI;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Brotli, at a quality that costs about as much as gzip does. */
final class BrotliCompressor implements Compressor {
  private static final int QUALITY = 4;
  private static final int WINDOW_BITS = 17;
  private static final int INPUT_BYTES = 32 * 1024;

  private final EncoderJNI.Wrapper encoder;

  BrotliCompressor() throws IOException {
    encoder = new EncoderJNI.Wrapper(INPUT_BYTES, QUALITY, WINDOW_BITS, Encoder.Mode.GENERIC);
  }

  @Override
  public void compress(ByteBuffer part, boolean last, ByteBuf out) throws IOException {
    EncoderJNI.Operation atEnd = last ? EncoderJNI.Operation.FINISH : EncoderJNI.Operation.FLUSH;
    do {
      int size = Math.min(part.remaining(), INPUT_BYTES);
      encoder.getInputBuffer().put(0, part, part.position(), size);
      part.position(part.position() + size);
      push(part.hasRemaining() ? EncoderJNI.Operation.PROCESS : atEnd, size, out);
    } while (part.hasRemaining());
  }

  private void push(EncoderJNI.Operation operation, int size, ByteBuf out) throws IOException {
    encoder.push(operation, size);
    while (encoder.isSuccess()) {
      if (encoder.hasMoreOutput()) {
        out.writeBytes(encoder.pull());
      } else if (encoder.hasRemainingInput()) {
        encoder.push(operation, 0);
      } else {
        return;
      }
    }
    throw new IOException("Brotli could not compress a response");
  }

  @Override
  public void close() {
    encoder.destroy();
  }
}
