package dev.weir.request;

import java.net.InetAddress;
import java.nio.ByteBuffer;

/** An IP address as 128 bits. IPv4 is held in its mapped form, so both spellings are equal. */
public record Address(long high, long low) {
  private static final long MAPPED_V4 = 0xffffL << 32;

  public static Address of(InetAddress address) {
    ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
    return bytes.remaining() == 4
        ? new Address(0, MAPPED_V4 | Integer.toUnsignedLong(bytes.getInt()))
        : new Address(bytes.getLong(), bytes.getLong());
  }

  public boolean isV4() {
    return high == 0 && (low & 0xffffffff00000000L) == MAPPED_V4;
  }
}
