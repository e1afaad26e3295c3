package dev.weir.gateway.coding;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Compresses one body. It holds native memory until it is closed. */
interface Compressor {
  /** The least room in the output that a call of the library is given. */
  int MIN_ROOM = 1024;

  /** Appends all that a client needs to decode the body up to the end of this part. */
  void compress(ByteBuffer part, boolean last, ByteBuf out) throws IOException;

  void close();

  /** A view of the output's free space, which grows if there is little. */
  static ByteBuffer room(ByteBuf out) {
    return out.ensureWritable(MIN_ROOM).nioBuffer(out.writerIndex(), out.writableBytes());
  }
}
