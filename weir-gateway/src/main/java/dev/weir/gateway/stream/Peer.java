package dev.weir.gateway.stream;

import dev.weir.request.Address;
import java.net.InetSocketAddress;

/**
 * The other end of a caller's connection.
 *
 * @param text the address as {@code X-Forwarded-For} spells it
 * @param secure whether the connection has TLS
 */
public record Peer(Address address, String text, boolean secure) {
  public static Peer of(InetSocketAddress socket, boolean secure) {
    Address address = Address.of(socket.getAddress());
    return new Peer(address, address.toString(), secure);
  }
}
