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
  /** One or two callers who want more may be abusers that the census missed. */
  static final int CALLERS_TO_LOOSEN = 3;

  /** What is known of one limit that the log can judge. */
  static final class OfLimit {
    final BitSet routes = new BitSet();

    /** Ordinary ones, up to {@link #CALLERS_TO_LOOSEN}. */
    final Set<LoggedClient> refusedCallers = new HashSet<>();

    long met;
  }

  final Map<String, OfLimit> limits = new HashMap<>();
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
            .flatMap(stretch -> stretch.entries().stream())
            .mapToLong(LogEntry::epochMillis)
            .anyMatch(millis -> millis % 1000 != 0);
    for (LogSlice stretch : learning) {
      RequestReplayer judge = stretch.play(policy, simulator.logs(), this::hear);
      count(judge.plan());
      if (notes.isEmpty()) {
        notes.addAll(judge.notes());
      }
    }
  }

  private void hear(ReplayedRequest judgement) {
    CompiledRoute route = judgement.route();
    if (route != null && labels.isAbuse(judgement.entry())) {
      abusedRoutes.set(route.index());
    } else {
      judgement.forEachRefuser(
          refuser -> {
            Set<LoggedClient> callers = of(refuser.limit()).refusedCallers;
            if (callers.size() < CALLERS_TO_LOOSEN) {
              callers.add(judgement.caller());
            }
          });
    }
  }

  private void count(CompiledPolicy plan) {
    for (CompiledLimit limit : plan.limits()) {
      for (CompiledLimit.Result result : CompiledLimit.Result.values()) {
        of(limit.limit()).met += limit.decisions(result);
      }
    }
    for (CompiledRoute route : plan.routes()) {
      route.route().limits().forEach(limit -> of(limit).routes.set(route.index()));
    }
  }

  private OfLimit of(Limit limit) {
    return limits.computeIfAbsent(limit.fullName(), name -> new OfLimit());
  }

  boolean mayTighten(OfLimit limit) {
    return score.overload > 0 || limit.routes.intersects(abusedRoutes);
  }

  boolean mayLoosen(OfLimit limit) {
    return limit.refusedCallers.size() >= CALLERS_TO_LOOSEN;
  }
}
