package dev.weir.forecast;

import dev.weir.forecast.LstmNetwork.HorizonInput;
import java.util.Arrays;

/**
 * What the LSTM is shown of a series: distances from a slowly moving level, in units of the
 * history's spread and clipped, so that neither growth nor a spike takes it out of its range.
 */
final class LstmFeatures {
  /** The value, whether it is a gap, the same time on earlier days and weeks, and the clock. */
  static final int INPUTS = 6;

  /** The inputs, the last four of them again for the time asked about, and a constant. */
  static final int FEATURES = INPUTS + 5;

  private static final double MOST_SPREADS = 8;
  private static final int CYCLES = 3;

  private final RecentSeriesValues past = new RecentSeriesValues();
  private final long stepMillis;
  private final int day;
  private final int week;
  private final int horizon;
  private final double spread;
  private final double levelGain;
  private long millis;
  private double level;
  private double[] input = new double[INPUTS];

  /** Takes its scale from the history, and stands before the history's first step. */
  LstmFeatures(TimeSeries history, int horizon) {
    this.horizon = horizon;
    stepMillis = history.stepMillis();
    millis = history.millisAt(-1);
    day = history.stepsIn(TimeSeries.DAY_MILLIS);
    // A week is only shown if training has enough of them to learn what it is worth.
    int weekSteps = history.stepsIn(TimeSeries.WEEK_MILLIS);
    week = history.size() >= 1.5 * weekSteps ? weekSteps : day;
    int memory = Math.max(24, Math.min(day, history.size() / 4));
    levelGain = 1.0 / memory;
    double[] roots = SquareRootScale.of(history);
    RobustStatistics all = new RobustStatistics(roots);
    double least = 0.01 * Math.max(Math.abs(all.median()), Math.abs(all.tamed(Double.MAX_VALUE)));
    spread = all.spread() + least > 0 ? Math.max(all.spread(), least) : 1;
    level =
        new RobustStatistics(Arrays.copyOf(roots, Math.min(memory, roots.length)))
            .medianNearest(all.median());
  }

  /** Moves on one step, and gives the network's input for it. */
  double[] observe(double value) {
    double root = SquareRootScale.of(value);
    boolean gap = Double.isNaN(root);
    millis += stepMillis;
    level += gap ? 0 : levelGain * spread * scaled(root);
    input = new double[INPUTS];
    // Asked before the value is added, a lead of one is this step.
    seasons(input, 2, 1, millis);
    input[0] = gap ? input[3] : scaled(root);
    input[1] = gap ? 1 : 0;
    past.add(root);
    return input;
  }

  HorizonInput ask(int lead) {
    double[] features = Arrays.copyOf(input, FEATURES);
    seasons(features, INPUTS, lead, millis + lead * stepMillis);
    features[FEATURES - 1] = 1;
    return new HorizonInput(features, horizon == 1 ? 1 : Math.sqrt((lead - 1.0) / (horizon - 1)));
  }

  /** A value as the network should give it now. */
  double toAnswer(double value) {
    return scaled(SquareRootScale.of(value));
  }

  double toValue(double answer) {
    return SquareRootScale.undo(level + spread * answer);
  }

  private void seasons(double[] into, int from, int lead, long atMillis) {
    double daily = past.sameTime(lead, day, CYCLES, level);
    double clock =
        2 * Math.PI * Math.floorMod(atMillis, TimeSeries.DAY_MILLIS) / TimeSeries.DAY_MILLIS;
    into[from] = scaled(daily);
    into[from + 1] = scaled(past.sameTime(lead, week, CYCLES, daily));
    into[from + 2] = StrictMath.sin(clock);
    into[from + 3] = StrictMath.cos(clock);
  }

  private double scaled(double root) {
    return RobustStatistics.clip((root - level) / spread, MOST_SPREADS);
  }
}
