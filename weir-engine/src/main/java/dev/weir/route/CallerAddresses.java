package dev.weir.route;

import dev.weir.policy.TrustedProxies;
import dev.weir.request.Address;
import dev.weir.request.Network;
import dev.weir.request.Request;
import java.util.Iterator;
import java.util.List;

/**
 * Finds a request's caller behind trusted proxies.
 *
 * <p>Each proxy appends its peer to {@code X-Forwarded-For}, so the list is read from the right and
 * only as far as the first address that is not trusted: the caller wrote whatever lies beyond. An
 * entry that is no address also ends the reading, at the proxy that wrote it.
 */
public final class CallerAddresses {
  private static final String FORWARDED_FOR = "x-forwarded-for";

  private final List<Network> networks;
  private final int hops;

  public CallerAddresses(TrustedProxies trusted) {
    this.networks = trusted.networks();
    this.hops = trusted.hops();
  }

  /** Whether this peer's forwarded headers are believed. */
  public boolean trusts(Address peer) {
    return hops > 0 || Network.anyContains(networks, peer);
  }

  public Origin origin(Request request) {
    Address peer = request.peer();
    return trusts(peer) ? behind(peer, forwardedFor(request)) : new Origin(peer, false);
  }

  /** The same for a peer that is a proxy whatever the policy says. It counts as the first hop. */
  public Origin originBehindPeer(Request request) {
    return behind(request.peer(), forwardedFor(request));
  }

  /** Whether the peer looks like a proxy that {@code trusted_proxies} should have named. */
  public boolean isUntrustedProxy(Request request) {
    Address peer = request.peer();
    return peer.isPrivate() && !trusts(peer) && request.header(FORWARDED_FOR).hasNext();
  }

  private Origin behind(Address peer, String entries) {
    Address nearest = peer;
    int passed = 1;
    int end = entries.length();
    while (end > 0) {
      int start = entries.lastIndexOf(',', end - 1) + 1;
      Address address = Address.tryParse(entries, start, end);
      if (address != null) {
        if (passed >= hops && !Network.anyContains(networks, address)) {
          return new Origin(address, false);
        }
        nearest = address;
        passed++;
      } else if (!entries.substring(start, end).isBlank() && passed++ >= hops) {
        break;
      }
      end = start - 1;
    }
    return new Origin(nearest, true);
  }

  /** Several lines of a list are one list, in their order. */
  private static String forwardedFor(Request request) {
    Iterator<? extends CharSequence> lines = request.header(FORWARDED_FOR);
    String first = lines.hasNext() ? lines.next().toString() : "";
    if (!lines.hasNext()) {
      return first;
    }
    StringBuilder all = new StringBuilder(first);
    lines.forEachRemaining(line -> all.append(',').append(line));
    return all.toString();
  }
}
