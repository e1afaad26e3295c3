package dev.weir.gateway.http;

import dev.weir.request.IpAddress;
import java.net.InetSocketAddress;

/**
 * The other end of a client's connection.
 *
 * @param text the address as {@code X-Forwarded-For} spells it
 * @param secure whether the connection has TLS
 */
public record RemotePeer(IpAddress address, String text, boolean secure) {
  public static RemotePeer of(InetSocketAddress socket, boolean secure) {
    IpAddress address = IpAddress.of(socket.getAddress());
    return new RemotePeer(address, address.toString(), secure);
  }
}
