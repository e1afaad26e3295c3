package dev.weir.gateway.coding;

import com.github.luben.zstd.EndDirective;
import com.github.luben.zstd.ZstdCompressCtx;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/** zstd, with a window and tables far smaller than its level's own, to save memory. */
final class ZstdCompressor implements Compressor {
  private static final int LEVEL = 3;
  private static final int WINDOW_BITS = 17;
  private static final int TABLE_BITS = 15;

  private final ZstdCompressCtx context =
      new ZstdCompressCtx()
          .setLevel(LEVEL)
          .setWindowLog(WINDOW_BITS)
          .setHashLog(TABLE_BITS)
          .setChainLog(TABLE_BITS);

  @Override
  public void compress(ByteBuffer part, boolean last, ByteBuf out) {
    // The library cannot reach the array of a read-only buffer.
    ByteBuffer input =
        part.isDirect() ? part : ByteBuffer.allocate(part.remaining()).put(part).flip();
    boolean done;
    do {
      ByteBuffer room = Compressor.room(out);
      int start = room.position();
      done =
          context.compressByteBufferStream(
              room, input, last ? EndDirective.END : EndDirective.FLUSH);
      out.writerIndex(out.writerIndex() + room.position() - start);
    } while (!done);
  }

  @Override
  public void close() {
    context.close();
  }
}
