package dev.weir.gateway.tls;

import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.TlsSettings;
import dev.weir.policy.Upstream;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;

/** All of the TLS that a policy uses, toward clients and toward servers. */
record PolicyTlsFiles(
    Set<TlsSettings.CertificateAndKey> servers, Set<TlsSettings.UpstreamTlsSettings> clients) {
  static PolicyTlsFiles of(Policy policy) {
    PolicyTlsFiles needs = new PolicyTlsFiles(new LinkedHashSet<>(), new LinkedHashSet<>());
    for (ServerSettings.ListenerSettings listener : policy.server().listen()) {
      needs.servers.addAll(listener.tls());
    }
    for (Upstream upstream : policy.upstreams().values()) {
      if (upstream.isSecure()) {
        needs.clients.add(upstream.tls());
      }
    }
    Path storeCa = policy.store() == null ? null : policy.store().settings().ca();
    if (storeCa != null) {
      // The store reads the file itself, but a bad one must stop the policy like any other.
      needs.clients.add(new TlsSettings.UpstreamTlsSettings(storeCa, null, null, null, true));
    }
    return needs;
  }

  Set<TlsSettings.CertificateAndKey> pairs() {
    Set<TlsSettings.CertificateAndKey> pairs = new LinkedHashSet<>(servers);
    for (TlsSettings.UpstreamTlsSettings client : clients) {
      TlsSettings.CertificateAndKey own = client.pair();
      if (own != null) {
        pairs.add(own);
      }
    }
    return pairs;
  }

  Set<Path> authorities() {
    Set<Path> files = new LinkedHashSet<>();
    for (TlsSettings.UpstreamTlsSettings client : clients) {
      if (client.ca() != null) {
        files.add(client.ca());
      }
    }
    return files;
  }
}
