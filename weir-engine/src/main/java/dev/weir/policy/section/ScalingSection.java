package dev.weir.policy.section;

import dev.weir.limit.Rate;
import dev.weir.policy.SurgeRule;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.value.Rates;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys that change a limit's rate while it runs. */
final class ScalingSection {
  private static final Duration LEAST_WINDOW = Duration.ofSeconds(1);
  private static final Duration MOST_WINDOW = Duration.ofDays(1);

  private static final Field<Rates.Written> RATE =
      Field.of("rate", Rates.RATE, "The looser rate. Bursts and plans grow in proportion.")
          .required();
  private static final Field<Double> OVER =
      Field.of("over", Numbers.MULTIPLE, "How far over its mean the traffic must be.")
          .orElse("3x")
          .mistakenFor("threshold", "factor");
  private static final Field<Duration> WINDOW =
      Field.of("window", Durations.POSITIVE, "Over how long traffic is measured, from 1s to 1day.")
          .orElse("60s");

  static final Field<Values> SURGE =
      Field.of(
          "surge",
          new Section(
                  "surge",
                  "'surge'",
                  "When a limit is loosened. [Surges and warm-up](surges.md) has the rules.",
                  List.of(RATE, OVER, WINDOW))
              .orFirstValue(),
          "A looser rate while many callers send far more than usual, and the upstream is well.");
  static final Field<Duration> WARM_UP =
      Field.of(
              "warm_up",
              Durations.OR_ZERO,
              "How long the rate takes to rise from a tenth, after a start, a pause or an open breaker.")
          .orElse("0s")
          .mistakenFor("slow_start", "ramp_up");

  private ScalingSection() {}

  /** {@code usual} is null if the limit's own rate has an error. */
  static @Nullable SurgeRule surge(Values limit, Rates.@Nullable Written usual) {
    Values values = limit.find(SURGE);
    if (values == null) {
      return null;
    }
    Duration window = values.get(WINDOW);
    if (window.compareTo(LEAST_WINDOW) < 0 || window.compareTo(MOST_WINDOW) > 0) {
      values.slot(WINDOW).error("is not between 1s and 1day");
    }
    Rates.Written looser = values.find(RATE);
    if (looser == null || usual == null) {
      return null;
    }
    double times = ratio(looser.rate(), usual.rate());
    if (usual.rate().count() == 0) {
      limit.slot(SURGE).keyError("'surge' multiplies the limit's rate, so that cannot be 0");
    } else if (times <= 1) {
      values.slot(RATE).error("a surge's rate must be higher than the limit's own");
    }
    return new SurgeRule(looser.rate(), times, values.get(OVER), window);
  }

  /** Anything shorter than a millisecond is none. */
  static Duration warmUp(Values limit) {
    Duration length = limit.get(WARM_UP);
    return length.compareTo(Rate.MIN_PERIOD) < 0 ? Duration.ZERO : length;
  }

  private static double ratio(Rate one, Rate other) {
    return (double) one.count()
        * other.period().nanos()
        / ((double) other.count() * one.period().nanos());
  }
}
