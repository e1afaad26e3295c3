package dev.weir.spring;

import dev.weir.request.IpAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** The other end of a connection. One with no address, as on a Unix socket, is on this machine. */
final class PeerAddresses {
  private static final IpAddress LOCAL = IpAddress.parse("127.0.0.1");

  private PeerAddresses() {}

  static IpAddress of(@Nullable String text) {
    IpAddress address = text == null ? null : IpAddress.tryParse(text, 0, text.length());
    return address == null ? LOCAL : address;
  }

  static IpAddress of(@Nullable SocketAddress socket) {
    if (socket instanceof InetSocketAddress inet) {
      return inet.isUnresolved() ? of(inet.getHostString()) : IpAddress.of(inet.getAddress());
    }
    return LOCAL;
  }
}
