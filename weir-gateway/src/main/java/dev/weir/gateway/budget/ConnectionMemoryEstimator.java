package dev.weir.gateway.budget;

import io.netty.channel.Channel;
import io.netty.channel.WriteBufferWaterMark;

/** Estimates what a connection holds below its HTTP handler. */
public final class ConnectionMemoryEstimator {
  /** The channel, its pipeline and its HTTP handler. */
  private static final int CHANNEL_BYTES = 2560;

  /** Most of it is the TLS library's own, outside the heap. */
  private static final int TLS_BYTES = 24 * 1024;

  private ConnectionMemoryEstimator() {}

  /** What does not change while the connection is open. */
  public static int fixedBytes(boolean secure) {
    return CHANNEL_BYTES + (secure ? TLS_BYTES : 0);
  }

  /** What has been written and not sent. */
  public static long unsentBytes(Channel channel) {
    // That is Netty's word for an output that has been shut down.
    if (channel.bytesBeforeWritable() == Long.MAX_VALUE) {
      return 0;
    }
    WriteBufferWaterMark marks = channel.config().getWriteBufferWaterMark();
    return channel.isWritable()
        ? Math.max(0, marks.high() - channel.bytesBeforeUnwritable())
        : marks.low() + channel.bytesBeforeWritable();
  }
}
