package dev.weir.gateway.tls;

import dev.weir.policy.Policy;
import dev.weir.policy.Serving;
import dev.weir.policy.Tls;
import dev.weir.policy.Upstream;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;

/** All of the TLS that a policy uses, toward callers and toward servers. */
record Needs(Set<Tls.Pair> servers, Set<Tls.Client> clients) {
  static Needs of(Policy policy) {
    Needs needs = new Needs(new LinkedHashSet<>(), new LinkedHashSet<>());
    for (Serving.Listener listener : policy.serving().listen()) {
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
      needs.clients.add(new Tls.Client(storeCa, null, null, null, true));
    }
    return needs;
  }

  Set<Tls.Pair> pairs() {
    Set<Tls.Pair> pairs = new LinkedHashSet<>(servers);
    for (Tls.Client client : clients) {
      Tls.Pair own = client.pair();
      if (own != null) {
        pairs.add(own);
      }
    }
    return pairs;
  }

  Set<Path> authorities() {
    Set<Path> files = new LinkedHashSet<>();
    for (Tls.Client client : clients) {
      if (client.ca() != null) {
        files.add(client.ca());
      }
    }
    return files;
  }
}
