package dev.weir.spring;

import dev.weir.request.Address;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** The other end of a connection. One with no address, as on a Unix socket, is on this machine. */
final class Peers {
  private static final Address LOCAL = Address.parse("127.0.0.1");

  private Peers() {}

  static Address of(@Nullable String text) {
    Address address = text == null ? null : Address.tryParse(text, 0, text.length());
    return address == null ? LOCAL : address;
  }

  static Address of(@Nullable SocketAddress socket) {
    if (socket instanceof InetSocketAddress inet) {
      return inet.isUnresolved() ? of(inet.getHostString()) : Address.of(inet.getAddress());
    }
    return LOCAL;
  }
}
