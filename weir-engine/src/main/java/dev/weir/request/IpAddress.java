package dev.weir.request;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An IP address as 128 bits. IPv4 is held in its mapped form, so both spellings are equal. */
public record IpAddress(long high, long low) {
  private static final long MAPPED_V4 = 0xffffL << 32;

  public static IpAddress of(InetAddress address) {
    ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
    return bytes.remaining() == 4
        ? v4(Integer.toUnsignedLong(bytes.getInt()))
        : new IpAddress(bytes.getLong(), bytes.getLong());
  }

  static IpAddress v4(long bits) {
    return new IpAddress(0, MAPPED_V4 | bits);
  }

  /**
   * Reads a bare address. A name is never looked up.
   *
   * @throws IllegalArgumentException if the text is not an address
   */
  public static IpAddress parse(String text) {
    IpAddress address = IpAddressParser.bare(text, 0, text.length());
    if (address == null) {
      throw new IllegalArgumentException(
          "'" + text + "' is not an IP address, such as 192.0.2.7 or 2001:db8::7");
    }
    return address;
  }

  /**
   * Reads an address as proxies and logs write it, dropping any spaces, brackets, zone and port.
   *
   * @return null if the text from {@code start} up to {@code end} is not an address
   */
  public static @Nullable IpAddress tryParse(CharSequence text, int start, int end) {
    return IpAddressParser.decorated(text, start, end);
  }

  public boolean isV4() {
    return high == 0 && (low & 0xffffffff00000000L) == MAPPED_V4;
  }

  /** Whether it is the machine's own: {@code ::1}, or one of 127.0.0.0/8. */
  public boolean isLoopback() {
    return isV4() ? (low >> 24 & 0xff) == 127 : high == 0 && low == 1;
  }

  /** What stands for its client: the address or, for IPv6 other than {@code ::1}, its /64. */
  public IpAddress clientNetwork() {
    return isV4() || isLoopback() ? this : new IpAddress(high, 0);
  }

  /**
   * A number for its {@link #clientNetwork} that no other routable address shares. It is never
   * zero.
   */
  public long clientId() {
    return high != 0 ? high : low | 1L << 63;
  }

  /** Its {@link #clientNetwork}, as {@code 192.0.2.1}, {@code ::1} or {@code 2001:db8::/64}. */
  public String clientText() {
    return isV4() || isLoopback() ? toString() : clientNetwork() + "/64";
  }

  /** Whether this is a loopback, link-local, private, carrier-grade NAT or unique local address. */
  public boolean isPrivate() {
    if (!isV4()) {
      return isLoopback() || high >>> 57 == 0xfc >> 1 || high >>> 54 == 0xfe80 >> 6;
    }
    int first = (int) (low >> 24) & 0xff;
    int second = (int) (low >> 16) & 0xff;
    return switch (first) {
      case 10, 127 -> true;
      case 100 -> second >= 64 && second < 128;
      case 169 -> second == 254;
      case 172 -> second >= 16 && second < 32;
      case 192 -> second == 168;
      default -> false;
    };
  }

  /** Dotted decimal for IPv4, and the short form of RFC 5952 for IPv6. */
  @Override
  public String toString() {
    return IpAddressParser.format(this);
  }
}
