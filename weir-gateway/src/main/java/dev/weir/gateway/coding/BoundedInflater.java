package dev.weir.gateway.coding;

import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import java.util.function.Consumer;

/** Inflates a gzip or deflate body part by part, up to a bound. It must be closed. */
public final class BoundedInflater implements AutoCloseable {
  /** Deflate grows at most about a thousandfold, so this bounds what one step can allocate. */
  private static final int STEP_BYTES = 512;

  private final EmbeddedChannel decoder;
  private final Consumer<ByteBuf> reader;
  private long room;
  private boolean corrupt;

  /** The reader may look at each inflated part, and must not keep it. */
  public BoundedInflater(ContentEncoding coding, long maxBytes, Consumer<ByteBuf> reader) {
    ZlibWrapper wrapper =
        coding == ContentEncoding.GZIP ? ZlibWrapper.GZIP : ZlibWrapper.ZLIB_OR_NONE;
    this.decoder = new EmbeddedChannel(new JdkZlibDecoder(wrapper, true, 0));
    this.reader = reader;
    this.room = maxBytes;
  }

  /** Inflates a part without consuming it. Past the bound or a fault, it does nothing. */
  public void add(ByteBuf data) {
    int end = data.writerIndex();
    for (int at = data.readerIndex(); at < end && !corrupt && room >= 0; at += STEP_BYTES) {
      try {
        decoder.writeInbound(data.copy(at, Math.min(STEP_BYTES, end - at)));
      } catch (DecoderException e) {
        corrupt = true;
      }
      for (ByteBuf part = decoder.readInbound(); part != null; part = decoder.readInbound()) {
        room -= part.readableBytes();
        if (room >= 0) {
          reader.accept(part);
        }
        part.release();
      }
    }
  }

  public boolean isTooLarge() {
    return room < 0;
  }

  public boolean isCorrupt() {
    return corrupt;
  }

  @Override
  public void close() {
    try {
      decoder.finishAndReleaseAll();
    } catch (DecoderException e) {
      corrupt = true;
    }
  }
}
