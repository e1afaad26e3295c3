package dev.weir.request;

import java.util.List;

/**
 * A range of addresses.
 *
 * @param base the first address; any bits beyond the prefix are cleared
 * @param bits the length of the prefix out of 128, so an IPv4 {@code /24} has 120
 */
public record IpNetwork(IpAddress base, int bits) {
  private static final int V4_OFFSET = 96;

  public IpNetwork {
    base = new IpAddress(base.high() & mask(bits), base.low() & mask(bits - 64));
  }

  /**
   * Reads {@code 10.0.0.0/8}, {@code 2001:db8::/32} or a single address.
   *
   * @throws IllegalArgumentException if the text is none of these
   */
  public static IpNetwork parse(String text) {
    int slash = text.indexOf('/');
    IpAddress base = IpAddressParser.bare(text, 0, slash < 0 ? text.length() : slash);
    if (base == null) {
      throw new IllegalArgumentException(
          "'" + text + "' is not an IP address or a network, such as 10.0.0.0/8 or 2001:db8::/32");
    }
    if (slash < 0) {
      return new IpNetwork(base, 128);
    }
    int most = text.lastIndexOf(':', slash) < 0 ? 32 : 128;
    String length = text.substring(slash + 1);
    if (!length.matches("[0-9]{1,3}") || Integer.parseInt(length) > most) {
      throw new IllegalArgumentException(
          "the prefix length in '" + text + "' must be a number from 0 to " + most);
    }
    int bits = 128 - most + Integer.parseInt(length);
    if (base.isV4() && bits < V4_OFFSET) {
      throw new IllegalArgumentException(
          "'" + text + "' would hold no IPv4 address; write it as " + base + "/LENGTH");
    }
    return new IpNetwork(base, bits);
  }

  /** Whether any of the networks holds the address. */
  public static boolean anyContains(List<IpNetwork> networks, IpAddress address) {
    for (int i = 0; i < networks.size(); i++) {
      if (networks.get(i).contains(address)) {
        return true;
      }
    }
    return false;
  }

  /** An IPv6 network, even {@code ::/0}, holds no IPv4 address. */
  public boolean contains(IpAddress address) {
    return (address.high() & mask(bits)) == base.high()
        && (address.low() & mask(bits - 64)) == base.low()
        && address.isV4() == base.isV4();
  }

  /** Its highest address. */
  public IpAddress last() {
    return new IpAddress(base.high() | ~mask(bits), base.low() | ~mask(bits - 64));
  }

  private static long mask(int bits) {
    return bits <= 0 ? 0 : -1L << (64 - Math.min(bits, 64));
  }

  @Override
  public String toString() {
    return bits == 128 ? base.toString() : base + "/" + (base.isV4() ? bits - V4_OFFSET : bits);
  }
}
