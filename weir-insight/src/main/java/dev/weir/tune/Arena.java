package dev.weir.tune;

import java.util.List;

/** Where a method tries settings. It holds nothing of the later stretch. */
final class Arena {
  /** What a setting does to some stretches. */
  interface Trial {
    Score of(long[] setting, List<Stretch> stretches);
  }

  final List<Dial> dials;
  final List<Stretch> learning;
  private final Trial trial;
  private long simulated;

  Arena(List<Dial> dials, List<Stretch> learning, Trial trial) {
    this.dials = dials;
    this.learning = learning;
    this.trial = trial;
  }

  Score play(long[] setting, List<Stretch> stretches) {
    simulated += Stretch.played(stretches);
    return trial.of(setting, stretches);
  }

  /** The cost on all that there is to learn from. */
  double cost(long[] setting) {
    return play(setting, learning).cost();
  }

  /** The requests that have been simulated so far. */
  long simulated() {
    return simulated;
  }
}
