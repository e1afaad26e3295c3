package dev.weir.policy;

import dev.weir.plugin.discovery.ServiceQuery;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * An upstream's {@code discover}.
 *
 * @param source the scheme that its {@code ServerSource} claims
 * @param queries one for each node of the registry, all for the same service
 * @param grace how long servers stay after a list that looks incomplete has left them out
 */
public record DiscoverySettings(
    String source,
    List<ServiceQuery> queries,
    Duration every,
    Duration grace,
    String shownService,
    Redactor redactor) {
  /** For each node of the registry, a text that differs between services, and holds no password. */
  public List<String> identities() {
    return queries.stream()
        .map(
            query ->
                source
                    + '\n'
                    + query.url()
                    + '\n'
                    + query.namespace()
                    + '\n'
                    + query.group()
                    + '\n'
                    + query.service())
        .toList();
  }

  /** Whether the servers that were found under the other settings are still the right ones. */
  public boolean continues(DiscoverySettings other) {
    return !Collections.disjoint(identities(), other.identities());
  }
}
