package dev.weir.tune;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * REINFORCE with a baseline, exploring in the space of parameters.
 *
 * <p>The learner's policy is a Gaussian over the turns of the dials. An episode is a stretch of the
 * log played under one action drawn from it, and its reward is the negated cost. Each update plays
 * one stretch under a few actions in mirrored pairs, takes their mean reward as the baseline, and
 * moves the Gaussian's mean along the score-function gradient. The spread narrows on a fixed
 * schedule: wide enough at first to leave the flat ground where a limit refuses nothing.
 *
 * <p>An action lasts a whole episode, because what is proposed is a constant in a file.
 */
final class ReinforceTuner {
  private static final int ACTIONS = 4;
  private static final double FIRST_SPREAD = 1.2;
  private static final double LAST_SPREAD = 0.08;

  /** A step is this many spreads over the root of the number of updates. */
  private static final double PACE = 5;

  private static final double LONGEST_STEP = 0.5;

  private final TuningEnvironment arena;
  private final List<TunableParameter> parameters;
  private final Random random;
  private final double[] mean;

  /** Each dial's recent squared gradient, which makes steps independent of the weights' scale. */
  private final double[] power;

  private final double forgetting;
  private double powerWeight;

  private ReinforceTuner(TuningEnvironment arena, int stretches, long seed) {
    this.arena = arena;
    this.parameters = arena.parameters;
    this.random = new Random(seed);
    this.mean = new double[parameters.size()];
    this.power = new double[parameters.size()];
    // It must remember a whole round, or a quiet stretch would count as much as an attack.
    this.forgetting = 1.0 / (10 + 2 * stretches);
  }

  /** The setting that it ends on, after simulating at most {@code budget} requests. */
  static long[] learn(TuningEnvironment arena, List<LogSlice> slices, long budget, long seed) {
    ReinforceTuner learner = new ReinforceTuner(arena, slices.size(), seed);
    double updates = (double) budget / ACTIONS / LogSlice.played(slices) * slices.size();
    double pace = Math.min(LONGEST_STEP, PACE / Math.sqrt(updates));
    List<LogSlice> round = new ArrayList<>(slices);
    long spent = 0;
    while (true) {
      Collections.shuffle(round, learner.random);
      for (LogSlice slice : round) {
        double progress = (double) spent / budget;
        spent += (long) ACTIONS * slice.entries().size();
        if (spent > budget) {
          return learner.action(new double[learner.mean.length], 0);
        }
        learner.update(
            slice, FIRST_SPREAD * StrictMath.pow(LAST_SPREAD / FIRST_SPREAD, progress), pace);
      }
    }
  }

  private void update(LogSlice slice, double spread, double pace) {
    double[][] noise = new double[ACTIONS][mean.length];
    TuningScore[] scores = new TuningScore[ACTIONS];
    for (int a = 0; a < ACTIONS; a++) {
      for (int d = 0; d < mean.length; d++) {
        noise[a][d] = a % 2 == 0 ? random.nextGaussian() : -noise[a - 1][d];
      }
      scores[a] = arena.play(action(noise[a], spread), List.of(slice));
    }
    powerWeight += forgetting * (1 - powerWeight);
    for (int d = 0; d < mean.length; d++) {
      double gradient = gradient(d, noise, scores);
      power[d] += forgetting * (gradient * gradient - power[d]);
      if (gradient != 0) {
        double step = pace * gradient / Math.sqrt(power[d] / powerWeight);
        mean[d] = parameters.get(d).within(mean[d] + spread * Math.max(-1, Math.min(1, step)));
      }
    }
  }

  /** A dial is rewarded only for its own routes, so other routes' luck adds no noise. */
  private double gradient(int parameter, double[][] noise, TuningScore[] scores) {
    double[] rewards = new double[ACTIONS];
    double baseline = 0;
    for (int a = 0; a < ACTIONS; a++) {
      rewards[a] = -scores[a].costOn(parameters.get(parameter).routes());
      baseline += rewards[a] / ACTIONS;
    }
    double gradient = 0;
    for (int a = 0; a < ACTIONS; a++) {
      gradient += (rewards[a] - baseline) * noise[a][parameter] / ACTIONS;
    }
    return gradient;
  }

  private long[] action(double[] noise, double spread) {
    long[] setting = new long[mean.length];
    for (int d = 0; d < mean.length; d++) {
      setting[d] = parameters.get(d).at(mean[d] + spread * noise[d]);
    }
    return setting;
  }
}
