package dev.weir.loader.section;

import dev.weir.limit.Rate;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.policy.LearnSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A limit's {@code learn}. */
final class LearnSection {
  private static final long LONGEST_PERIOD_NANOS = Duration.ofDays(1).toNanos();

  /** Gives the count in the period of the limit's own rate. */
  private static final ScalarSettingType<ToLongFunction<Rate>> BOUND =
      ScalarSettingType.of(
          "a rate, or a count in the limit's period",
          "500/min or 500",
          JsonSchemaBuilder.anyScalar(),
          LearnSection::bound);

  private static final SettingKey<ToLongFunction<Rate>> MIN =
      SettingKey.of("min", BOUND, "The rate never falls below this.")
          .required()
          .mistakenFor("minimum", "floor");
  private static final SettingKey<ToLongFunction<Rate>> MAX =
      SettingKey.of("max", BOUND, "The rate never rises above this.")
          .required()
          .mistakenFor("maximum", "ceiling");
  private static final SettingKey<Path> HISTORY =
      SettingKey.of(
              "history",
              TlsSection.FILE,
              "A CSV of `time,value` rows to start from. A value is the peak use in one period of the limit, by one busy key if it has `per`.")
          .mistakenFor("file", "csv");

  static final SettingKey<SectionValues> LEARN =
      SettingKey.of(
          "learn",
          new SectionSettingType(
              "learn",
              "'learn'",
              "How far a limit's rate may move. [Learned limits](../internals/algorithms.md#learned-limits) has the rules.",
              List.of(MIN, MAX, HISTORY)),
          "Makes the rate follow a forecast of ordinary use, within bounds.");

  private LearnSection() {}

  /** {@code usual} is null if the limit's own rate has an error. */
  static @Nullable LearnSettings rule(SectionValues limit, RateTypes.@Nullable ParsedRate usual) {
    SectionValues values = limit.find(LEARN);
    ToLongFunction<Rate> min = values == null ? null : values.find(MIN);
    ToLongFunction<Rate> max = values == null ? null : values.find(MAX);
    if (values == null || min == null || max == null || usual == null) {
      return null;
    }
    Rate rate = usual.rate();
    LearnSettings rule =
        new LearnSettings(min.applyAsLong(rate), max.applyAsLong(rate), values.find(HISTORY));
    if (rate.period().nanos() > LONGEST_PERIOD_NANOS) {
      limit.slot(LEARN).keyError("'learn' needs a rate whose period is a day or less");
    } else if (rule.min() > rule.max()) {
      values.slot(MIN).error("is above 'max'");
    } else if (rule.min() < 1) {
      values.slot(MIN).error("is under one request in the limit's period");
    } else if (rule.min() > rate.count()) {
      values.slot(MIN).error("is above the limit's 'rate', where learning starts");
    } else if (rule.max() < rate.count()) {
      values.slot(MAX).error("is below the limit's 'rate', where learning starts");
    }
    return rule;
  }

  private static ToLongFunction<Rate> bound(String text) {
    if (text.matches("[-+0-9_.,]+")) {
      long count = NumberTypes.count(0, Rate.MAX_COUNT).parse(text);
      return own -> count;
    }
    Rate rate = RateTypes.RATE.parse(text).rate();
    return own -> {
      double periods = (double) own.period().nanos() / rate.period().nanos();
      return Math.min(Math.round(rate.count() * periods), Rate.MAX_COUNT);
    };
  }
}
