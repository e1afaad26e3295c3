package dev.weir.loader.section;

import dev.weir.limit.Rate;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.policy.SurgeSettings;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys that change a limit's rate while it runs. */
final class ScalingSection {
  private static final Duration LEAST_WINDOW = Duration.ofSeconds(1);
  private static final Duration MOST_WINDOW = Duration.ofDays(1);

  private static final SettingKey<RateTypes.ParsedRate> RATE =
      SettingKey.of("rate", RateTypes.RATE, "The looser rate. Bursts and plans grow in proportion.")
          .required();
  private static final SettingKey<Double> OVER =
      SettingKey.of("over", NumberTypes.MULTIPLE, "How far over its mean the traffic must be.")
          .orElse("3x")
          .mistakenFor("threshold", "factor");
  private static final SettingKey<Duration> WINDOW =
      SettingKey.of(
              "window",
              DurationTypes.POSITIVE,
              "The period over which traffic is measured, from 1s to 1day.")
          .orElse("60s");

  static final SettingKey<SectionValues> SURGE =
      SettingKey.of(
          "surge",
          new SectionSettingType(
                  "surge",
                  "'surge'",
                  "When a limit is loosened. [Surges and warm-up](../internals/algorithms.md#surges-and-warm-up) has the rules.",
                  List.of(RATE, OVER, WINDOW))
              .orFirstValue(),
          "A looser rate while many clients send far more than usual, and the upstream is healthy.");
  static final SettingKey<Duration> WARM_UP =
      SettingKey.of(
              "warm_up",
              DurationTypes.OR_ZERO,
              "How long the rate takes to rise from a tenth, after a start, a pause or an open breaker.")
          .orElse("0s")
          .mistakenFor("slow_start", "ramp_up");

  private ScalingSection() {}

  /** {@code usual} is null if the limit's own rate has an error. */
  static @Nullable SurgeSettings surge(SectionValues limit, RateTypes.@Nullable ParsedRate usual) {
    SectionValues values = limit.find(SURGE);
    if (values == null) {
      return null;
    }
    Duration window = values.get(WINDOW);
    if (window.compareTo(LEAST_WINDOW) < 0 || window.compareTo(MOST_WINDOW) > 0) {
      values.slot(WINDOW).error("is not between 1s and 1day");
    }
    RateTypes.ParsedRate looser = values.find(RATE);
    if (looser == null || usual == null) {
      return null;
    }
    double times = ratio(looser.rate(), usual.rate());
    if (usual.rate().count() == 0) {
      limit.slot(SURGE).keyError("'surge' multiplies the limit's rate, so that cannot be 0");
    } else if (times <= 1) {
      values.slot(RATE).error("a surge's rate must be higher than the limit's own");
    }
    return new SurgeSettings(looser.rate(), times, values.get(OVER), window);
  }

  /** Anything shorter than a millisecond is none. */
  static Duration warmUp(SectionValues limit) {
    Duration length = limit.get(WARM_UP);
    return length.compareTo(Rate.MIN_PERIOD) < 0 ? Duration.ZERO : length;
  }

  private static double ratio(Rate one, Rate other) {
    return (double) one.count()
        * other.period().nanos()
        / ((double) other.count() * one.period().nanos());
  }
}
