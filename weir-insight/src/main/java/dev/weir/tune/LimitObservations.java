package dev.weir.tune;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.log.LogEntry;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.replay.LoggedClient;
import dev.weir.replay.ReplayedRequest;
import dev.weir.replay.RequestReplayer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the learning stretch shows of each limit under the policy as given. */
final class LimitObservations {
  /** One or two clients who want more may be abusers that the census missed. */
  static final int CLIENTS_TO_LOOSEN = 3;

  /** What is known of one limit that the log can judge. */
  static final class ObservedLimit {
    final BitSet routes = new BitSet();

    /** Ordinary ones, up to {@link #CLIENTS_TO_LOOSEN}. */
    final Set<LoggedClient> refusedClients = new HashSet<>();

    long met;
  }

  final Map<String, ObservedLimit> limits = new HashMap<>();
  final Set<String> notes = new LinkedHashSet<>();
  final TuningScore score;
  final long longestMillis;
  final boolean hasFractions;
  private final BitSet abusedRoutes = new BitSet();
  private final AbuseLabels labels;

  LimitObservations(PolicySimulator simulator, Policy policy, List<LogSlice> learning) {
    labels = simulator.labels();
    score = simulator.score(policy, learning);
    longestMillis = learning.stream().mapToLong(LogSlice::spanMillis).max().orElse(0);
    hasFractions =
        learning.stream()
            .flatMap(slice -> slice.entries().stream())
            .mapToLong(LogEntry::epochMillis)
            .anyMatch(millis -> millis % 1000 != 0);
    for (LogSlice slice : learning) {
      RequestReplayer evaluate = slice.play(policy, simulator.logs(), this::hear);
      count(evaluate.compiled());
      if (notes.isEmpty()) {
        notes.addAll(evaluate.notes());
      }
    }
  }

  private void hear(ReplayedRequest evaluation) {
    CompiledRoute route = evaluation.route();
    if (route != null && labels.isAbuse(evaluation.entry())) {
      abusedRoutes.set(route.index());
    } else {
      evaluation.forEachRefuser(
          refuser -> {
            Set<LoggedClient> clients = of(refuser.limit()).refusedClients;
            if (clients.size() < CLIENTS_TO_LOOSEN) {
              clients.add(evaluation.client());
            }
          });
    }
  }

  private void count(CompiledPolicy compiled) {
    for (CompiledLimit limit : compiled.limits()) {
      for (CompiledLimit.LimitOutcome result : CompiledLimit.LimitOutcome.values()) {
        of(limit.limit()).met += limit.decisions(result);
      }
    }
    for (CompiledRoute route : compiled.routes()) {
      route.route().limits().forEach(limit -> of(limit).routes.set(route.index()));
    }
  }

  private ObservedLimit of(Limit limit) {
    return limits.computeIfAbsent(limit.fullName(), name -> new ObservedLimit());
  }

  boolean mayTighten(ObservedLimit limit) {
    return score.overload > 0 || limit.routes.intersects(abusedRoutes);
  }

  boolean mayLoosen(ObservedLimit limit) {
    return limit.refusedClients.size() >= CLIENTS_TO_LOOSEN;
  }
}
