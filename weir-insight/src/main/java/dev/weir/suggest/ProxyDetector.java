package dev.weir.suggest;

import static dev.weir.report.ReportValueFormatter.count;

import dev.weir.log.LogEntry;
import dev.weir.policy.TrustedProxies;
import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Works out which proxies stand before the server, from who sends {@code X-Forwarded-For}.
 *
 * <p>Any client can send that header. So a public peer is never trusted for what it sends itself,
 * however much: only when nearly all peers send it is there a proxy in front of them all.
 */
final class ProxyDetector {
  private static final int MOST_PEERS = 10_000;
  private static final int MOST_LISTED = 8;
  private static final int MOST_HOPS = 4;
  private static final int LEAST_REQUESTS = 20;
  private static final double NEARLY_ALL = 0.9;

  /** Prefix lengths out of 128 to try in turn: an IPv4 address, its /24, its /16 and its /12. */
  private static final int[] V4_PREFIXES = {128, 120, 112, 108};

  /** The setting, which may be none, and what the log shows, which may be nothing. */
  record ProxyAdvice(TrustedProxies proxies, String evidence) {}

  /** The addresses at one distance from the server, and whether they name another behind them. */
  private static final class HopStatistics {
    final Map<IpAddress, Boolean> firstSeen = new HashMap<>();
    long requests;
    long forwarded;

    void add(IpAddress address, boolean forwards) {
      requests++;
      forwarded += forwards ? 1 : 0;
      if (firstSeen.size() < MOST_PEERS) {
        firstSeen.merge(address, forwards, Boolean::logicalOr);
      }
    }

    /** By addresses as well as by requests, so that one busy client cannot make it so. */
    boolean isAllProxies() {
      long forwarders = firstSeen.values().stream().filter(Boolean::booleanValue).count();
      return forwarded >= NEARLY_ALL * requests && forwarders >= NEARLY_ALL * firstSeen.size();
    }
  }

  /** The public peers, then the header's last addresses, then those before them. */
  private final List<HopStatistics> chain =
      Stream.generate(HopStatistics::new).limit(MOST_HOPS).toList();

  private final Set<IpAddress> privateProxies = new HashSet<>();

  void add(LogEntry entry) {
    IpAddress peer = entry.peer();
    String header = entry.forwardedFor();
    List<IpAddress> named = header == null ? List.of() : named(header, peer);
    if (!peer.isPrivate()) {
      chain.get(0).add(peer, !named.isEmpty());
    } else if (!named.isEmpty() && privateProxies.size() < MOST_PEERS) {
      privateProxies.add(peer);
    }
    for (int hop = 1; hop <= named.size() && hop < MOST_HOPS; hop++) {
      chain.get(hop).add(named.get(hop - 1), hop < named.size());
    }
  }

  /**
   * From the right. None if the peer is among them: that server has logged the client in its
   * proxy's place already.
   */
  private static List<IpAddress> named(String header, IpAddress peer) {
    List<IpAddress> named = new ArrayList<>(MOST_HOPS);
    int end = header.length();
    while (end > 0 && named.size() < MOST_HOPS) {
      int start = header.lastIndexOf(',', end - 1) + 1;
      IpAddress address = IpAddress.tryParse(header, start, end);
      if (address == null) {
        break;
      }
      named.add(address);
      end = start - 1;
    }
    return !peer.isPrivate() && named.contains(peer) ? List.of() : named;
  }

  ProxyAdvice advice() {
    long forwarded = chain.get(1).requests;
    long forwardedByPublic = chain.get(0).forwarded;
    if (forwarded < LEAST_REQUESTS) {
      return new ProxyAdvice(TrustedProxies.NONE, "");
    }
    int hops = 0;
    while (hops < MOST_HOPS && chain.get(hops).isAllProxies()) {
      hops++;
    }
    if (hops > 1 || (hops == 1 && forwardedByPublic > forwarded / 2)) {
      return new ProxyAdvice(
          new TrustedProxies(List.of(), hops),
          "%s came with X-Forwarded-For, nearly all through %s. This is safe only if nobody can reach Weir by a shorter way; if you know the proxies' networks, list them instead."
              .formatted(count(forwarded, "request"), hops == 1 ? "1 proxy" : hops + " proxies"));
    }
    if (privateProxies.isEmpty()) {
      return new ProxyAdvice(
          TrustedProxies.NONE,
          "%s came with X-Forwarded-For from public addresses, and others without it. A client can forge that header, so it is not trusted. If some of them are your proxies, list them under trusted_proxies: each counts as one client here."
              .formatted(count(forwarded, "request")));
    }
    return new ProxyAdvice(
        new TrustedProxies(networks(), 0),
        "%s came with X-Forwarded-For from private addresses, which look like your own proxies. Check that they are: whoever is listed here can name any client."
            .formatted(count(forwarded - forwardedByPublic, "request")));
  }

  /** The narrowest networks that make a short list. */
  private List<IpNetwork> networks() {
    List<IpNetwork> networks = List.of();
    for (int bits : V4_PREFIXES) {
      networks =
          privateProxies.stream()
              .map(proxy -> around(proxy, bits))
              .distinct()
              .sorted(Comparator.comparing(IpNetwork::toString))
              .toList();
      if (networks.size() <= MOST_LISTED) {
        break;
      }
    }
    return networks;
  }

  /** Never wider than the private range that holds the address. */
  private static IpNetwork around(IpAddress proxy, int v4Bits) {
    IpNetwork network = new IpNetwork(proxy, proxy.isV4() || v4Bits == 128 ? v4Bits : 64);
    return network.base().isPrivate() ? network : new IpNetwork(proxy, proxy.isV4() ? 112 : 128);
  }
}
