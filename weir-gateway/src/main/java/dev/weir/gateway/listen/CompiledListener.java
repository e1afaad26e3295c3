package dev.weir.gateway.listen;

import dev.weir.gateway.logging.RepeatedLogSuppressor;
import dev.weir.gateway.tls.CertificateLoader;
import dev.weir.gateway.tls.ListenerTls;
import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One listener of one policy, with its certificates loaded: how its connections start. */
public final class CompiledListener {
  private static final Logger LOG = LoggerFactory.getLogger(CompiledListener.class);

  final ServerSettings.ListenerSettings settings;
  final @Nullable ListenerTls tls;
  private final List<IpNetwork> proxies;
  private final AtomicBoolean warned = new AtomicBoolean();
  private final AtomicBoolean doubted = new AtomicBoolean();

  private final RepeatedLogSuppressor handshakeFailures = new RepeatedLogSuppressor();

  private CompiledListener(
      ServerSettings.ListenerSettings settings,
      @Nullable ListenerTls tls,
      List<IpNetwork> proxies) {
    this.settings = settings;
    this.tls = tls;
    this.proxies = proxies;
  }

  /** Those for clients. */
  public static List<CompiledListener> of(Policy policy, CertificateLoader certificates)
      throws IOException {
    List<CompiledListener> entrances = new ArrayList<>();
    for (ServerSettings.ListenerSettings listener : policy.server().listen()) {
      ListenerTls tls =
          listener.tls().isEmpty() ? null : new ListenerTls(listener.tls(), certificates);
      entrances.add(new CompiledListener(listener, tls, policy.trustedProxies().networks()));
    }
    return entrances;
  }

  /** One with no TLS and no PROXY header. */
  public static CompiledListener plain(Endpoint address) {
    return new CompiledListener(
        new ServerSettings.ListenerSettings(address, List.of(), false), null, List.of());
  }

  /** Whether this peer may connect at all. */
  boolean admits(IpAddress peer) {
    if (!settings.proxyProtocol() || proxies.isEmpty() || IpNetwork.anyContains(proxies, peer)) {
      return true;
    }
    warnOnce(peer, "is not in trusted_proxies");
    return false;
  }

  /**
   * Whether the PROXY header of a peer that was admitted names the client. With no list to go by,
   * only one from a private address does. The others stay connected, since a balancer that keeps
   * its clients' addresses looks the same.
   */
  boolean believes(IpAddress peer) {
    boolean believed = !proxies.isEmpty() || peer.isPrivate();
    if (!believed && !doubted.getAndSet(true)) {
      LOG.warn(
          "Ignored the PROXY header of {}, a public address, which counts as the client. If it"
              + " is a balancer, list it in trusted_proxies. More will not be logged.",
          peer);
    }
    return believed;
  }

  /** Anyone can make a handshake fail at will, and scanners do, so this is no warning. */
  void onHandshakeFailed(IpAddress peer, String cause, long now) {
    if (handshakeFailures.admits(cause, now)) {
      LOG.info("The TLS handshake with the client {} failed: {}", peer, cause);
    }
  }

  /** Tells of a sender that is set up wrongly, in a way that clients cannot repeat. */
  void warnOnce(IpAddress peer, String fault) {
    if (!warned.getAndSet(true)) {
      LOG.warn(
          "Closed a connection to a proxy_protocol listener: {} {}. More will not be logged.",
          peer,
          fault);
    }
  }
}
