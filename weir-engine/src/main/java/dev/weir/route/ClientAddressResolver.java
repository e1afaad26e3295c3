package dev.weir.route;

import dev.weir.policy.TrustedProxies;
import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import dev.weir.request.RequestView;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/**
 * Finds a request's client behind trusted proxies.
 *
 * <p>Each proxy appends its peer to {@code X-Forwarded-For}, so the list is read from the right and
 * only as far as the first address that is not trusted: the client wrote whatever lies beyond. An
 * entry that is no address also ends the reading, at the proxy that wrote it. Another header that
 * the policy names is read in the same way. Quotes do not group commas, so that a client cannot
 * swallow a proxy's entry with an open one.
 */
public final class ClientAddressResolver {
  private static final String FORWARDED_FOR = "x-forwarded-for";

  private final List<IpNetwork> networks;
  private final int hops;
  private final String header;
  private final boolean hasElements;

  public ClientAddressResolver(TrustedProxies trusted) {
    this.networks = trusted.networks();
    this.hops = trusted.hops();
    this.header = trusted.header().toLowerCase(Locale.ROOT);
    this.hasElements = header.equals("forwarded");
  }

  /** Whether this peer's forwarded headers are believed. */
  public boolean trusts(IpAddress peer) {
    return hops > 0 || IpNetwork.anyContains(networks, peer);
  }

  public ResolvedClientOrigin origin(RequestView request) {
    IpAddress peer = request.peer();
    return trusts(peer)
        ? behind(peer, request, header)
        : new ResolvedClientOrigin(peer, false, request.isSecure());
  }

  /**
   * The same for a peer that is a proxy whatever the policy says. It counts as the first hop. It
   * gives its own peer in {@code X-Forwarded-For}, and any other header is believed only if that
   * one is trusted.
   */
  public ResolvedClientOrigin originBehindPeer(RequestView request) {
    ResolvedClientOrigin reported = behind(request.peer(), request, FORWARDED_FOR);
    if (header.equals(FORWARDED_FOR)) {
      return reported;
    }
    String entries = entries(request, FORWARDED_FOR);
    IpAddress nearest = IpAddress.tryParse(entries, entries.lastIndexOf(',') + 1, entries.length());
    return nearest != null && trusts(nearest) ? behind(nearest, request, header) : reported;
  }

  /** Whether the peer looks like a proxy that {@code trusted_proxies} should have named. */
  public boolean isUntrustedProxy(RequestView request) {
    IpAddress peer = request.peer();
    return peer.isPrivate() && !trusts(peer) && request.header(header).hasNext();
  }

  private ResolvedClientOrigin behind(IpAddress peer, RequestView request, String name) {
    String entries = entries(request, name);
    boolean inElements = hasElements && name.equals(header);
    boolean secure = isSecure(request);
    IpAddress nearest = peer;
    int passed = 1;
    int end = entries.length();
    while (end > 0) {
      int start = entries.lastIndexOf(',', end - 1) + 1;
      IpAddress address;
      if (inElements) {
        String element = entries.substring(start, end);
        String node = ForwardedElement.parameter(element, "for");
        String proto = ForwardedElement.parameter(element, "proto");
        address = IpAddress.tryParse(node, 0, node.length());
        secure = proto.isEmpty() ? secure : proto.equalsIgnoreCase("https");
      } else {
        address = IpAddress.tryParse(entries, start, end);
      }
      if (address != null) {
        if (passed >= hops && !IpNetwork.anyContains(networks, address)) {
          return new ResolvedClientOrigin(address, false, secure);
        }
        nearest = address;
        passed++;
      } else if (!entries.substring(start, end).isBlank() && passed++ >= hops) {
        break;
      }
      end = start - 1;
    }
    return new ResolvedClientOrigin(nearest, true, secure);
  }

  /** Of a list of schemes, the first is the client's. */
  private static boolean isSecure(RequestView request) {
    Iterator<? extends CharSequence> told = request.header("x-forwarded-proto");
    return told.hasNext()
        ? told.next().toString().regionMatches(true, 0, "https", 0, 5)
        : request.isSecure();
  }

  /** Several lines of a list are one list, in their order. */
  private static String entries(RequestView request, String name) {
    Iterator<? extends CharSequence> lines = request.header(name);
    String first = lines.hasNext() ? lines.next().toString() : "";
    if (!lines.hasNext()) {
      return first;
    }
    StringBuilder all = new StringBuilder(first);
    lines.forEachRemaining(line -> all.append(',').append(line));
    return all.toString();
  }
}
