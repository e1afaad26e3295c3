package dev.weir.forecast;

import dev.weir.forecast.HoltWinters.SeasonLayout;
import dev.weir.forecast.HoltWinters.SmoothingFactors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.math3.optim.InitialGuess;
import org.apache.commons.math3.optim.MaxEval;
import org.apache.commons.math3.optim.PointValuePair;
import org.apache.commons.math3.optim.SimpleValueChecker;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.optim.nonlinear.scalar.ObjectiveFunction;
import org.apache.commons.math3.optim.nonlinear.scalar.noderiv.NelderMeadSimplex;
import org.apache.commons.math3.optim.nonlinear.scalar.noderiv.SimplexOptimizer;

/**
 * The seasons and gains that suit a history. Each candidate starts from the earlier part and is
 * scored by its absolute error at the horizon on the later part, so a season is kept only if it
 * predicts days that it was not taken from.
 *
 * @param scoredFrom the first step of the later part
 */
record HoltWintersFit(
    SeasonLayout shape, SmoothingFactors gains, int scoredFrom, int horizon, double error) {
  private static final int MOST_SCORED_STEPS = 6000;
  private static final int ITERATIONS = 80;
  private static final long HOUR_MILLIS = 3_600_000;

  static HoltWintersFit to(TimeSeries history, int horizon) {
    List<Long> periods = new ArrayList<>();
    int from = Math.max(history.size() / 2, history.size() - MOST_SCORED_STEPS - horizon);
    for (long period : List.of(TimeSeries.DAY_MILLIS, TimeSeries.WEEK_MILLIS)) {
      int steps = history.stepsIn(period);
      if (steps >= 2 && history.size() >= steps * 1.25 + horizon) {
        periods.add(period);
        from = Math.max(from, steps);
      }
    }
    List<SeasonLayout> shapes = new ArrayList<>(List.of(new SeasonLayout(List.of(), 0)));
    for (int count = 1; count <= periods.size(); count++) {
      List<Long> used = List.copyOf(periods.subList(0, count));
      if (history.stepMillis() < HOUR_MILLIS) {
        shapes.add(new SeasonLayout(used, HOUR_MILLIS));
      }
      shapes.add(new SeasonLayout(used, history.stepMillis()));
    }
    int scoredFrom = from;
    return shapes.stream()
        .map(shape -> optimise(history, shape, scoredFrom, horizon))
        .min(Comparator.comparingDouble(HoltWintersFit::error))
        .orElseThrow();
  }

  /** A model with these settings at the end of a history. */
  Predictor after(TimeSeries history) {
    return HoltWinters.after(history, shape, gains, horizon);
  }

  private static HoltWintersFit optimise(
      TimeSeries history, SeasonLayout shape, int from, int horizon) {
    double[] guess = {-2.5, -3, 0, -2, -1.5, 0};
    HoltWinters start = HoltWinters.after(history.slice(0, from), shape, gains(guess), horizon);
    PointValuePair best =
        new SimplexOptimizer(new SimpleValueChecker(1e-4, 0, ITERATIONS))
            .optimize(
                new ObjectiveFunction(at -> error(start.with(gains(at)), history, from, horizon)),
                GoalType.MINIMIZE,
                new InitialGuess(guess),
                new NelderMeadSimplex(guess.length, 1.5),
                MaxEval.unlimited());
    return new HoltWintersFit(shape, gains(best.getPoint()), from, horizon, best.getValue());
  }

  /** Maps the optimiser's unbounded point into ranges where the model is stable, and never deaf. */
  private static SmoothingFactors gains(double[] point) {
    return new SmoothingFactors(
        within(0.003, 0.95, point[0]),
        within(0, 0.2, point[1]),
        within(0.7, 0.99, point[2]),
        within(0.02, 0.5, point[3]),
        within(0.02, 0.5, point[4]),
        within(0, 0.98, point[5]));
  }

  private static double within(double least, double most, double unbounded) {
    return least + (most - least) / (1 + StrictMath.exp(-unbounded));
  }

  private static double error(Predictor model, TimeSeries history, int from, int horizon) {
    double sum = 0;
    for (int target = from + horizon - 1; target < history.size(); target++) {
      if (!Double.isNaN(history.value(target))) {
        sum += Math.abs(history.value(target) - model.predict(horizon));
      }
      model.observe(history.value(target - horizon + 1));
    }
    return sum;
  }
}
