package dev.weir.live;

import dev.weir.forecast.Forecaster;
import dev.weir.forecast.SeriesException;
import dev.weir.forecast.TimeSeries;
import dev.weir.policy.LearnSettings;
import dev.weir.scale.learn.LearnedRate;
import dev.weir.scale.learn.UsageHistory;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Forecasts one limit's use at the start of each step, and proposes its rate. */
final class RateLearner {
  /** Use has to be able to grow within the limit, or the limit would never see it grow. */
  private static final double HEADROOM = 1.5;

  /** The model is fitted anew after a day, or when the history has grown by this much. */
  private static final double GROWTH = 1.25;

  private static final long DAY_MILLIS = 86_400_000;

  private final LearnedRate learned;
  private @Nullable LearnSettings rule;
  private @Nullable UsageHistory given;

  /** What the last proposal was made from, and the start of the step that it was for. */
  private @Nullable UsageHistory seen;

  private long seenUntil;

  private @Nullable Forecaster forecaster;
  private long fittedAt;
  private int fittedTo;
  private double wanted;

  RateLearner(LearnedRate learned) {
    this.learned = learned;
  }

  @SuppressWarnings("ReferenceEquality") // Each reload makes a new rule, and reads the file anew.
  void tick(long now) {
    if (!learned.catchUp(now)) {
      return;
    }
    long millis = learned.epochMillisAt(now);
    UsageHistory own = learned.history();
    long stepStart = millis - Math.floorMod(millis, own.stepMillis());
    if (rule != learned.rule()) {
      rule = learned.rule();
      given = read(rule.history(), own.stepMillis(), millis);
      forecaster = null;
    } else if (own == seen && stepStart == seenUntil) {
      return;
    }
    UsageHistory past = (given == null ? own : own.filledFrom(given)).asOf(millis);
    if (past.known() < Forecaster.FEWEST_VALUES) {
      forecaster = null;
      wanted = 0;
    } else {
      wanted = wanted(past, stepStart);
    }
    seen = own;
    seenUntil = stepStart;
    learned.propose((long) Math.ceil(wanted), now);
  }

  /**
   * The forecast ignores a jump until it has lasted, which a sale cannot wait for, so the last step
   * counts if it is higher. Through a gap, which a flood makes, the forecast may follow its seasons
   * but not a trend into the unknown.
   */
  private double wanted(UsageHistory past, long stepStart) {
    double[] values = past.values();
    double high = caughtUp(past, values, stepStart).ahead(1).high();
    double use =
        past.endMillis() == stepStart
            ? Math.max(high, values[values.length - 1])
            : Math.min(high, Math.max(wanted / HEADROOM, highest(values)));
    return Math.max(1, HEADROOM * use);
  }

  private Forecaster caughtUp(UsageHistory past, double[] values, long stepStart) {
    long step = past.stepMillis();
    long from = seenUntil;
    if (forecaster == null
        || stepStart <= seenUntil
        || stepStart - fittedAt >= DAY_MILLIS
        || past.known() >= GROWTH * fittedTo) {
      forecaster = Forecaster.fit(new TimeSeries(past.startMillis(), step, values), 1);
      fittedAt = stepStart;
      fittedTo = past.known();
      from = past.endMillis();
    }
    for (long at = from; at < stepStart; at += step) {
      long index = (at - past.startMillis()) / step;
      forecaster.observe(index >= 0 && index < values.length ? values[(int) index] : Double.NaN);
    }
    return forecaster;
  }

  private static double highest(double[] values) {
    return Arrays.stream(values).filter(Double::isFinite).max().orElse(0);
  }

  /** Rows from after this moment are never used, so a replay cannot see its own future. */
  private @Nullable UsageHistory read(@Nullable Path file, long stepMillis, long millis) {
    if (file == null) {
      return null;
    }
    try {
      TimeSeries rows = UsageHistoryFileCheck.read(file);
      double[] values = Arrays.stream(rows.values()).map(v -> v < 0 ? Double.NaN : v).toArray();
      UsageHistory history =
          UsageHistory.empty(stepMillis)
              .filledFrom(rows.startMillis(), rows.stepMillis(), values, millis)
              .asOf(millis);
      if (history.known() == 0) {
        learned.warn(
            "its 'history' is not used: no row is from the %d days before it was read"
                .formatted(history.reachMillis() / DAY_MILLIS));
      }
      return history;
    } catch (SeriesException e) {
      learned.warn("its 'history' is not used: " + UsageHistoryFileCheck.fault(e, file));
      return null;
    }
  }
}
