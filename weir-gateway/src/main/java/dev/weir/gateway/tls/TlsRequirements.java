package dev.weir.gateway.tls;

import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.TlsSettings;
import dev.weir.policy.Upstream;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;

/** All of the TLS that a policy uses, toward callers and toward servers. */
record TlsRequirements(Set<TlsSettings.Pair> servers, Set<TlsSettings.Client> clients) {
  static TlsRequirements of(Policy policy) {
    TlsRequirements needs = new TlsRequirements(new LinkedHashSet<>(), new LinkedHashSet<>());
    for (ServerSettings.Listener listener : policy.serving().listen()) {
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
      needs.clients.add(new TlsSettings.Client(storeCa, null, null, null, true));
    }
    return needs;
  }

  Set<TlsSettings.Pair> pairs() {
    Set<TlsSettings.Pair> pairs = new LinkedHashSet<>(servers);
    for (TlsSettings.Client client : clients) {
      TlsSettings.Pair own = client.pair();
      if (own != null) {
        pairs.add(own);
      }
    }
    return pairs;
  }

  Set<Path> authorities() {
    Set<Path> files = new LinkedHashSet<>();
    for (TlsSettings.Client client : clients) {
      if (client.ca() != null) {
        files.add(client.ca());
      }
    }
    return files;
  }
}
