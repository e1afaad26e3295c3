package dev.weir.tune;

import java.util.stream.IntStream;

/** Takes back whatever part of a method's changes earns nothing on the learning stretch. */
final class TuningChangePruner {
  private static final int HALVINGS = 4;

  /** A change must also save this much of what its routes cost, or it is likely to be chance. */
  private static final double LEAST_SHARE = 0.01;

  private final TuningEnvironment arena;
  private long[] setting;
  private TuningScore score;

  private TuningChangePruner(TuningEnvironment arena, long[] setting) {
    this.arena = arena;
    this.setting = setting;
    this.score = arena.play(setting, arena.learning);
  }

  /** Each change that remains saves at least {@code leastGain}. */
  static long[] apply(TuningEnvironment arena, long[] found, double leastGain) {
    long[] given = TunableParameter.given(arena.parameters);
    TuningChangePruner restraint = new TuningChangePruner(arena, found);
    IntStream.range(0, given.length).forEach(d -> restraint.takeBack(d, leastGain));
    IntStream.range(0, given.length).forEach(restraint::moderate);
    return arena.cost(given) - restraint.score.cost() >= leastGain ? restraint.setting : given;
  }

  private void takeBack(int d, double leastGain) {
    TunableParameter parameter = arena.parameters.get(d);
    double worthwhile = Math.max(leastGain, LEAST_SHARE * score.costOn(parameter.routes()));
    adopt(d, parameter.given(), Math.nextDown(worthwhile));
  }

  /** Moves a dial towards the given number for as long as that costs nothing. */
  private void moderate(int d) {
    TunableParameter parameter = arena.parameters.get(d);
    double tooFar = 0;
    for (int i = 0; i < HALVINGS; i++) {
      double middle = (tooFar + parameter.turnOf(setting[d])) / 2;
      if (!adopt(d, parameter.at(middle), 0)) {
        tooFar = middle;
      }
    }
  }

  private boolean adopt(int d, long value, double mostLoss) {
    if (setting[d] == value) {
      return true;
    }
    long[] other = setting.clone();
    other[d] = value;
    TuningScore otherScore = arena.play(other, arena.learning);
    if (otherScore.cost() - score.cost() > mostLoss) {
      return false;
    }
    setting = other;
    score = otherScore;
    return true;
  }
}
