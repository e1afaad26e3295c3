package dev.weir.gateway.coding;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/** gzip, on the JDK's zlib. */
final class GzipCompressor implements Compressor {
  private static final int LEVEL = 4;
  private static final byte[] HEADER = {0x1f, (byte) 0x8b, Deflater.DEFLATED, 0, 0, 0, 0, 0, 0, -1};

  private final Deflater deflater = new Deflater(LEVEL, true);
  private final CRC32 checksum = new CRC32();
  private boolean started;

  @Override
  public void compress(ByteBuffer part, boolean last, ByteBuf out) {
    if (!started) {
      started = true;
      out.writeBytes(HEADER);
    }
    checksum.update(part.duplicate());
    deflater.setInput(part);
    if (last) {
      deflater.finish();
    }
    do {
      int written =
          deflater.deflate(Compressor.room(out), last ? Deflater.NO_FLUSH : Deflater.SYNC_FLUSH);
      out.writerIndex(out.writerIndex() + written);
    } while (last ? !deflater.finished() : !out.isWritable());
    if (last) {
      out.writeIntLE((int) checksum.getValue()).writeIntLE((int) deflater.getBytesRead());
    }
  }

  @Override
  public void close() {
    deflater.end();
  }
}
