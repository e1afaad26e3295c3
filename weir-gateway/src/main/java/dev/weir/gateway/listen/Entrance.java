package dev.weir.gateway.listen;

import dev.weir.gateway.tls.Certificates;
import dev.weir.gateway.tls.ServerTls;
import dev.weir.policy.Policy;
import dev.weir.policy.Serving;
import dev.weir.policy.Serving.Endpoint;
import dev.weir.request.Address;
import dev.weir.request.Network;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One listener of one policy, with its certificates loaded: how its connections start. */
public final class Entrance {
  private static final Logger LOG = LoggerFactory.getLogger(Entrance.class);

  final Serving.Listener settings;
  final @Nullable ServerTls tls;
  private final List<Network> proxies;
  private final AtomicBoolean warned = new AtomicBoolean();
  private final AtomicBoolean doubted = new AtomicBoolean();

  private Entrance(Serving.Listener settings, @Nullable ServerTls tls, List<Network> proxies) {
    this.settings = settings;
    this.tls = tls;
    this.proxies = proxies;
  }

  /** Those for callers. */
  public static List<Entrance> of(Policy policy, Certificates certificates) throws IOException {
    List<Entrance> entrances = new ArrayList<>();
    for (Serving.Listener listener : policy.serving().listen()) {
      ServerTls tls = listener.tls().isEmpty() ? null : new ServerTls(listener.tls(), certificates);
      entrances.add(new Entrance(listener, tls, policy.trustedProxies().networks()));
    }
    return entrances;
  }

  /** One with no TLS and no PROXY header. */
  public static Entrance plain(Endpoint address) {
    return new Entrance(new Serving.Listener(address, List.of(), false), null, List.of());
  }

  /** Whether this peer may connect at all. */
  boolean admits(Address peer) {
    if (!settings.proxyProtocol() || proxies.isEmpty() || Network.anyContains(proxies, peer)) {
      return true;
    }
    warnOnce(peer, "is not in trusted_proxies");
    return false;
  }

  /**
   * Whether the PROXY header of a peer that was admitted names the caller. With no list to go by,
   * only one from a private address does. The others stay connected, since a balancer that keeps
   * its callers' addresses looks the same.
   */
  boolean believes(Address peer) {
    boolean believed = !proxies.isEmpty() || peer.isPrivate();
    if (!believed && !doubted.getAndSet(true)) {
      LOG.warn(
          "Ignored the PROXY header of {}, a public address, which counts as the caller. If it is a"
              + " balancer, list it in trusted_proxies. More will not be logged.",
          peer);
    }
    return believed;
  }

  /** Tells of a sender that is set up wrongly, in a way that callers cannot repeat. */
  void warnOnce(Address peer, String fault) {
    if (!warned.getAndSet(true)) {
      LOG.warn(
          "Closed a connection to a proxy_protocol listener: {} {}. More will not be logged.",
          peer,
          fault);
    }
  }
}
