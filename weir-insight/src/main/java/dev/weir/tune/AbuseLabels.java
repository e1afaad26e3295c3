package dev.weir.tune;

import static java.util.Objects.requireNonNull;

import dev.weir.behaviour.BatchAbuseDetector;
import dev.weir.behaviour.ObservedRequest;
import dev.weir.log.LogEntry;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import dev.weir.request.RequestTarget;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Which requests count as abuse: all those of the clients that a {@link BatchAbuseDetector}
 * suspects.
 */
final class AbuseLabels {
  private final Set<LogEntry> abuse = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<String> suspects;

  /**
   * Sees these stretches and no others. The policy says only who is behind a proxy.
   *
   * @param known clients that are suspects already
   */
  AbuseLabels(Policy policy, MergedLogs logs, List<LogSlice> slices, Set<String> known) {
    IdentityHashMap<LogEntry, String> clients = new IdentityHashMap<>();
    BatchAbuseDetector census = new BatchAbuseDetector();
    for (LogSlice slice : slices) {
      slice.play(policy, logs, heard -> clients.put(heard.entry(), heard.client().toString()));
      for (LogEntry entry : slice.scored()) {
        RequestTarget target = RequestTarget.parse(entry.target());
        if (target != null) {
          String client = requireNonNull(clients.get(entry));
          census.add(ObservedRequest.of(client, entry, target.path()));
        }
      }
    }
    suspects = new HashSet<>(known);
    suspects.addAll(census.suspects());
    clients.forEach(
        (entry, client) -> {
          if (suspects.contains(client)) {
            abuse.add(entry);
          }
        });
  }

  boolean isAbuse(LogEntry entry) {
    return abuse.contains(entry);
  }

  Set<String> suspects() {
    return suspects;
  }
}
