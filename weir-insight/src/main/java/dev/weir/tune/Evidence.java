package dev.weir.tune;

import dev.weir.engine.LimitPlan;
import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.log.LogEntry;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.replay.Judge;
import dev.weir.replay.Judgement;
import dev.weir.replay.Sender;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the learning stretch shows of each limit under the policy as given. */
final class Evidence {
  /** One or two callers who want more may be abusers that the census missed. */
  static final int CALLERS_TO_LOOSEN = 3;

  /** What is known of one limit that the log can judge. */
  static final class OfLimit {
    final BitSet routes = new BitSet();

    /** Ordinary ones, up to {@link #CALLERS_TO_LOOSEN}. */
    final Set<Sender> refusedCallers = new HashSet<>();

    long met;
  }

  final Map<String, OfLimit> limits = new HashMap<>();
  final Set<String> notes = new LinkedHashSet<>();
  final Score score;
  final long longestMillis;
  final boolean hasFractions;
  private final BitSet abusedRoutes = new BitSet();
  private final Labels labels;

  Evidence(Simulator simulator, Policy policy, List<Stretch> learning) {
    labels = simulator.labels();
    score = simulator.score(policy, learning);
    longestMillis = learning.stream().mapToLong(Stretch::spanMillis).max().orElse(0);
    hasFractions =
        learning.stream()
            .flatMap(stretch -> stretch.entries().stream())
            .mapToLong(LogEntry::epochMillis)
            .anyMatch(millis -> millis % 1000 != 0);
    for (Stretch stretch : learning) {
      Judge judge = stretch.play(policy, simulator.logs(), this::hear);
      count(judge.plan());
      if (notes.isEmpty()) {
        notes.addAll(judge.notes());
      }
    }
  }

  private void hear(Judgement judgement) {
    RoutePlan route = judgement.route();
    if (route != null && labels.isAbuse(judgement.entry())) {
      abusedRoutes.set(route.index());
    } else {
      judgement.forEachRefuser(
          refuser -> {
            Set<Sender> callers = of(refuser.limit()).refusedCallers;
            if (callers.size() < CALLERS_TO_LOOSEN) {
              callers.add(judgement.caller());
            }
          });
    }
  }

  private void count(Plan plan) {
    for (LimitPlan limit : plan.limits()) {
      for (LimitPlan.Result result : LimitPlan.Result.values()) {
        of(limit.limit()).met += limit.decisions(result);
      }
    }
    for (RoutePlan route : plan.routes()) {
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
