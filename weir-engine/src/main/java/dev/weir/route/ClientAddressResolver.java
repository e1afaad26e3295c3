package dev.weir.route;

import dev.weir.policy.TrustedProxies;
import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import dev.weir.request.RequestView;
import java.util.Iterator;
import java.util.List;

/**
 * Finds a request's client behind trusted proxies.
 *
 * <p>Each proxy appends its peer to {@code X-Forwarded-For}, so the list is read from the right and
 * only as far as the first address that is not trusted: the client wrote whatever lies beyond. An
 * entry that is no address also ends the reading, at the proxy that wrote it.
 */
public final class ClientAddressResolver {
  private static final String FORWARDED_FOR = "x-forwarded-for";

  private final List<IpNetwork> networks;
  private final int hops;

  public ClientAddressResolver(TrustedProxies trusted) {
    this.networks = trusted.networks();
    this.hops = trusted.hops();
  }

  /** Whether this peer's forwarded headers are believed. */
  public boolean trusts(IpAddress peer) {
    return hops > 0 || IpNetwork.anyContains(networks, peer);
  }

  public RequestOrigin origin(RequestView request) {
    IpAddress peer = request.peer();
    return trusts(peer)
        ? behind(peer, request)
        : new RequestOrigin(peer, false, request.isSecure());
  }

  /** The same for a peer that is a proxy whatever the policy says. It counts as the first hop. */
  public RequestOrigin originBehindPeer(RequestView request) {
    return behind(request.peer(), request);
  }

  /** Whether the peer looks like a proxy that {@code trusted_proxies} should have named. */
  public boolean isUntrustedProxy(RequestView request) {
    IpAddress peer = request.peer();
    return peer.isPrivate() && !trusts(peer) && request.header(FORWARDED_FOR).hasNext();
  }

  private RequestOrigin behind(IpAddress peer, RequestView request) {
    String entries = forwardedFor(request);
    boolean secure = isSecure(request);
    IpAddress nearest = peer;
    int passed = 1;
    int end = entries.length();
    while (end > 0) {
      int start = entries.lastIndexOf(',', end - 1) + 1;
      IpAddress address = IpAddress.tryParse(entries, start, end);
      if (address != null) {
        if (passed >= hops && !IpNetwork.anyContains(networks, address)) {
          return new RequestOrigin(address, false, secure);
        }
        nearest = address;
        passed++;
      } else if (!entries.substring(start, end).isBlank() && passed++ >= hops) {
        break;
      }
      end = start - 1;
    }
    return new RequestOrigin(nearest, true, secure);
  }

  /** Of a list of schemes, the first is the client's. */
  private static boolean isSecure(RequestView request) {
    Iterator<? extends CharSequence> told = request.header("x-forwarded-proto");
    return told.hasNext()
        ? told.next().toString().regionMatches(true, 0, "https", 0, 5)
        : request.isSecure();
  }

  /** Several lines of a list are one list, in their order. */
  private static String forwardedFor(RequestView request) {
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
