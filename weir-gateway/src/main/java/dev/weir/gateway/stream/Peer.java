package dev.weir.gateway.stream;

import dev.weir.request.Address;
import java.net.InetSocketAddress;

/**
 * The other end of a caller's connection.
 *
 * @param text the address as {@code X-Forwarded-For} spells it
 */
public record Peer(Address address, String text) {
  public static Peer of(InetSocketAddress socket) {
    Address address = Address.of(socket.getAddress());
    return new Peer(address, address.toString());
  }
}
