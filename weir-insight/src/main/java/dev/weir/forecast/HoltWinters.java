package dev.weir.forecast;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Exponential smoothing of a level, a damped trend and any seasons, on the scale of {@link
 * SquareRootScale}. What they leave unexplained at the last step is carried forward, fading.
 *
 * <p>An error counts for no more than a few typical ones, so a spike bends nothing. Errors that
 * stay that large on one side for an hour are a new level, and are followed.
 */
final class HoltWinters implements Predictor {
  /** Shares from 0 to 1: how much of an error each part takes, and what is kept each step. */
  record SmoothingFactors(
      double level, double trend, double damping, double daily, double weekly, double carry) {}

  /** The seasons in use, shortest first, and the most time between two knots of each. */
  record SeasonLayout(List<Long> periodsMillis, long knotMillis) {}

  private static final double TYPICAL_ERRORS = 2.5;
  private static final double TYPICAL_GAIN = 0.02;
  private static final double SHIFT_GAIN = 0.3;
  private static final long SHIFT_MILLIS = 3_600_000;
  private static final int CYCLES_TO_START_FROM = 8;

  private final SeasonLayout shape;
  private final SmoothingFactors gains;
  private final SeasonalPattern[] seasons;
  private final int shiftSteps;
  private final double[] trendByLead;
  private final double[] carryByLead;
  private int next;
  private double level;
  private double trend;
  private double unexplained;
  private double typicalError;

  /** How many errors in a row were clipped: positive if from above, negative if from below. */
  private int clippedRun;

  /** Falls as 1/n after a new level, which makes the level the mean of the steps since then. */
  private double settlingGain;

  private HoltWinters(
      SeasonLayout shape,
      SmoothingFactors gains,
      SeasonalPattern[] seasons,
      int shiftSteps,
      int horizon) {
    this.shape = shape;
    this.gains = gains;
    this.seasons = seasons;
    this.shiftSteps = shiftSteps;
    trendByLead = new double[horizon + 1];
    carryByLead = new double[horizon + 1];
    carryByLead[0] = 1;
    for (int lead = 1; lead <= horizon; lead++) {
      trendByLead[lead] = gains.damping * (1 + trendByLead[lead - 1]);
      carryByLead[lead] = gains.carry * carryByLead[lead - 1];
    }
  }

  /** A model at the end of the history, with its seasons taken from the last cycles of it. */
  static HoltWinters after(
      TimeSeries history, SeasonLayout shape, SmoothingFactors gains, int horizon) {
    double[] roots = SquareRootScale.of(history);
    SeasonalPattern[] seasons = seasons(history, roots, shape);
    int shiftSteps = Math.max(4, history.stepsIn(SHIFT_MILLIS));
    HoltWinters model = new HoltWinters(shape, gains, seasons, shiftSteps, horizon);
    int[] known = IntStream.range(0, roots.length).filter(i -> !Double.isNaN(roots[i])).toArray();
    int recent = Math.max(12, Math.min(known.length / 4, history.stepsIn(TimeSeries.DAY_MILLIS)));
    RobustStatistics levels =
        new RobustStatistics(
            Arrays.stream(known, Math.max(0, known.length - recent), known.length)
                .mapToDouble(i -> roots[i] - model.seasonal(i))
                .toArray());
    model.level = levels.median();
    model.typicalError = levels.spread();
    // The last few steps are taken in turn, which brings the level up to date.
    model.next = Math.max(0, roots.length - recent / 4);
    while (model.next < roots.length) {
      model.observe(history.value(model.next));
    }
    return model;
  }

  private static SeasonalPattern[] seasons(TimeSeries history, double[] roots, SeasonLayout shape) {
    SeasonalPattern[] seasons = new SeasonalPattern[shape.periodsMillis.size()];
    if (seasons.length == 0) {
      return seasons;
    }
    int longest = history.stepsIn(shape.periodsMillis.get(seasons.length - 1));
    int from = (int) Math.max(0, roots.length - (long) CYCLES_TO_START_FROM * longest);
    double[] deviations = lessMovingMean(roots, longest);
    for (int s = 0; s < seasons.length; s++) {
      long period = shape.periodsMillis.get(s);
      int knots = (int) (period / Math.max(shape.knotMillis, history.stepMillis()));
      seasons[s] =
          SeasonalPattern.of(deviations, from, (double) period / history.stepMillis(), knots);
      for (int i = from; i < deviations.length; i++) {
        deviations[i] -= seasons[s].at(i);
      }
    }
    return seasons;
  }

  /** Takes growth out, so that it is not mistaken for a season. */
  private static double[] lessMovingMean(double[] roots, int window) {
    RobustStatistics all = new RobustStatistics(roots);
    double[] sums = new double[roots.length + 1];
    int[] counts = new int[roots.length + 1];
    for (int i = 0; i < roots.length; i++) {
      boolean known = !Double.isNaN(roots[i]);
      sums[i + 1] = sums[i] + (known ? all.tamed(roots[i]) : 0);
      counts[i + 1] = counts[i] + (known ? 1 : 0);
    }
    double[] deviations = new double[roots.length];
    for (int i = 0; i < roots.length; i++) {
      int from = Math.max(0, Math.min(i - window / 2, roots.length - window));
      int to = Math.min(roots.length, from + window);
      deviations[i] = roots[i] - (sums[to] - sums[from]) / (counts[to] - counts[from]);
    }
    return deviations;
  }

  /** A copy that goes on from the same state with other gains. */
  HoltWinters with(SmoothingFactors other) {
    SeasonalPattern[] copies =
        Arrays.stream(seasons).map(SeasonalPattern::copy).toArray(SeasonalPattern[]::new);
    HoltWinters copy = new HoltWinters(shape, other, copies, shiftSteps, trendByLead.length - 1);
    copy.next = next;
    copy.level = level;
    copy.typicalError = typicalError;
    return copy;
  }

  @Override
  public void observe(double value) {
    int step = next++;
    trend *= gains.damping;
    level += trend;
    if (Double.isNaN(value)) {
      unexplained *= gains.carry;
      return;
    }
    double carried = gains.carry * unexplained;
    double surprise = SquareRootScale.of(value) - level - seasonal(step) - carried;
    double bound = TYPICAL_ERRORS * typicalError;
    double clipped = RobustStatistics.clip(surprise, bound);
    // The small share of the surprise lets a typical error of zero grow.
    double counted = Math.min(Math.abs(surprise), 2 * bound + TYPICAL_GAIN * Math.abs(surprise));
    typicalError += TYPICAL_GAIN * (counted - typicalError);
    int side = (int) Math.signum(surprise - clipped);
    clippedRun = side * clippedRun > 0 ? clippedRun + side : side;
    if (Math.abs(clippedRun) >= shiftSteps) {
      level += SHIFT_GAIN * (surprise - clipped);
      settlingGain = SHIFT_GAIN;
    }
    double error = carried + clipped;
    double levelGain = Math.max(gains.level, settlingGain);
    settlingGain /= 1 + settlingGain;
    level += levelGain * error;
    trend += gains.level * gains.trend * error;
    unexplained = (1 - levelGain) * error;
    for (int s = 0; s < seasons.length; s++) {
      double gain =
          shape.periodsMillis.get(s) == TimeSeries.DAY_MILLIS ? gains.daily : gains.weekly;
      seasons[s].adjust(step, gain * unexplained);
    }
  }

  @Override
  public double predict(int lead) {
    double drift = trendByLead[lead] * trend + carryByLead[lead] * unexplained;
    return SquareRootScale.undo(level + drift + seasonal(next - 1 + lead));
  }

  private double seasonal(int step) {
    double sum = 0;
    for (SeasonalPattern season : seasons) {
      sum += season.at(step);
    }
    return sum;
  }

  @Override
  public String description() {
    return switch (seasons.length) {
      case 0 -> "no season";
      case 1 ->
          shape.periodsMillis.contains(TimeSeries.DAY_MILLIS) ? "daily season" : "weekly season";
      default -> "daily and weekly seasons";
    };
  }
}
