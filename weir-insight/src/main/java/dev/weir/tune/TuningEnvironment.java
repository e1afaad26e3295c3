package dev.weir.tune;

import java.util.List;

/** Where a method tries settings. It holds nothing of the later stretch. */
final class TuningEnvironment {
  /** What a setting does to some stretches. */
  interface SettingEvaluation {
    TuningScore of(long[] setting, List<LogSlice> slices);
  }

  final List<TunableParameter> parameters;
  final List<LogSlice> learning;
  private final SettingEvaluation trial;
  private long simulated;

  TuningEnvironment(
      List<TunableParameter> parameters, List<LogSlice> learning, SettingEvaluation trial) {
    this.parameters = parameters;
    this.learning = learning;
    this.trial = trial;
  }

  TuningScore play(long[] setting, List<LogSlice> slices) {
    simulated += LogSlice.played(slices);
    return trial.of(setting, slices);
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
