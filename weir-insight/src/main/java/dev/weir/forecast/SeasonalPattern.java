package dev.weir.forecast;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * A shape that repeats, kept as evenly spaced knots with straight lines between them. A knot for
 * every step follows sharp patterns; fewer knots average out the noise of a short history.
 */
final class SeasonalPattern {
  private final double[] knots;
  private final double knotsPerStep;

  private SeasonalPattern(double[] knots, double knotsPerStep) {
    this.knots = knots;
    this.knotsPerStep = knotsPerStep;
  }

  /** Each knot is the median of the deviations nearest to it, from step {@code from} on. */
  static SeasonalPattern of(double[] deviations, int from, double periodSteps, int knotCount) {
    SeasonalPattern season = new SeasonalPattern(new double[knotCount], knotCount / periodSteps);
    List<DoubleStream.Builder> nearest = new ArrayList<>();
    for (int k = 0; k < knotCount; k++) {
      nearest.add(DoubleStream.builder());
    }
    for (int i = from; i < deviations.length; i++) {
      nearest.get((int) (Math.round(i * season.knotsPerStep) % knotCount)).add(deviations[i]);
    }
    List<RobustStatistics> samples =
        nearest.stream().map(at -> new RobustStatistics(at.build().toArray())).toList();
    RobustStatistics all =
        new RobustStatistics(Arrays.copyOfRange(deviations, from, deviations.length));
    for (int k = 0; k < knotCount; k++) {
      // One or two cycles cannot outvote a spike, so the neighbours and the usual range help.
      double before = samples.get((k + knotCount - 1) % knotCount).median();
      double after = samples.get(season.after(k)).median();
      double median =
          samples.get(k).medianNearest(Math.abs(before) < Math.abs(after) ? before : after);
      season.knots[k] = samples.get(k).size() < 2 ? all.tamed(median) : median;
    }
    return season;
  }

  SeasonalPattern copy() {
    return new SeasonalPattern(knots.clone(), knotsPerStep);
  }

  double at(int step) {
    double position = step * knotsPerStep;
    int whole = (int) position;
    int left = whole % knots.length;
    return knots[left] + (position - whole) * (knots[after(left)] - knots[left]);
  }

  /** Moves the shape at a step. Steps that share a knot each move it by their share. */
  void adjust(int step, double change) {
    double position = step * knotsPerStep;
    int whole = (int) position;
    int left = whole % knots.length;
    double share = change * knotsPerStep;
    knots[left] += (1 - (position - whole)) * share;
    knots[after(left)] += (position - whole) * share;
  }

  private int after(int knot) {
    return knot + 1 == knots.length ? 0 : knot + 1;
  }
}
