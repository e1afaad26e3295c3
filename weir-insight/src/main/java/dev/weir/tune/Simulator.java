package dev.weir.tune;

import dev.weir.engine.RoutePlan;
import dev.weir.log.LogEntry;
import dev.weir.log.Logs;
import dev.weir.policy.Policy;
import dev.weir.replay.Judgement;
import dev.weir.replay.Ruling;
import java.util.List;
import java.util.function.Consumer;

/** Plays stretches of a log through the replay simulator, and prices what it rules. */
record Simulator(Logs logs, Weights weights, Capacity capacity, Labels labels) {
  Score score(Policy policy, List<Stretch> stretches) {
    Score score = new Score(weights, policy.routes().size());
    for (Stretch stretch : stretches) {
      stretch.play(policy, logs, new Scorer(score, stretch.startMillis()));
    }
    return score;
  }

  private final class Scorer implements Consumer<Judgement> {
    private final Score score;
    private final long startMillis;
    private long window;
    private long inWindow;

    Scorer(Score score, long startMillis) {
      this.score = score;
      this.startMillis = startMillis;
    }

    @Override
    public void accept(Judgement judgement) {
      RoutePlan route = judgement.route();
      boolean admitted = judgement.ruling() == Ruling.ALLOWED;
      if (route == null || !(admitted || judgement.ruling().isRefusal())) {
        return;
      }
      boolean overloads =
          admitted && route.route().respond() == null && overloads(judgement.epochMillis());
      LogEntry entry = judgement.entry();
      if (entry.epochMillis() >= startMillis) {
        score.add(route.index(), labels.isAbuse(entry), admitted, judgement.delayed());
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
