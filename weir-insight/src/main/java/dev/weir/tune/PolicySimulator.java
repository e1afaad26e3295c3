package dev.weir.tune;

import dev.weir.engine.route.CompiledRoute;
import dev.weir.log.LogEntry;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import dev.weir.replay.ReplayDecision;
import dev.weir.replay.ReplayedRequest;
import java.util.List;
import java.util.function.Consumer;

/** Plays stretches of a log through the replay simulator, and prices what it rules. */
record PolicySimulator(
    MergedLogs logs, TuningCostWeights weights, BackendCapacity capacity, AbuseLabels labels) {
  TuningScore score(Policy policy, List<LogSlice> slices) {
    TuningScore score = new TuningScore(weights, policy.routes().size());
    for (LogSlice slice : slices) {
      slice.play(policy, logs, new ScoreAccumulator(score, slice.startMillis()));
    }
    return score;
  }

  private final class ScoreAccumulator implements Consumer<ReplayedRequest> {
    private final TuningScore score;
    private final long startMillis;
    private long window;
    private long inWindow;

    ScoreAccumulator(TuningScore score, long startMillis) {
      this.score = score;
      this.startMillis = startMillis;
    }

    @Override
    public void accept(ReplayedRequest evaluation) {
      CompiledRoute route = evaluation.route();
      boolean admitted = evaluation.decision() == ReplayDecision.ALLOWED;
      if (route == null
          || evaluation.decision() == ReplayDecision.DENIED
          || !(admitted || evaluation.decision().isRefusal())) {
        return;
      }
      boolean overloads =
          admitted && route.route().respond() == null && overloads(evaluation.epochMillis());
      LogEntry entry = evaluation.entry();
      if (entry.epochMillis() >= startMillis) {
        score.add(route.index(), labels.isAbuse(entry), admitted, evaluation.delayed());
        score.overload += overloads ? 1 : 0;
      }
    }

    private boolean overloads(long epochMillis) {
      long now = capacity.windowAt(epochMillis);
      inWindow = now == window ? inWindow + 1 : 1;
      window = now;
      return inWindow > capacity.requests();
    }
  }
}
