package dev.weir.loader.section;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.policy.RateOverride;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a plan or a client gets in place of a limit's own rate. */
final class RateOverrideSection {
  /** Only the limit knows whether a rate or a number is right. */
  private record RateOrNumber(RateOverride allowance, boolean isNumber) {}

  private static final SettingKey<RateOrNumber> RATE =
      SettingKey.of(
              "rate",
              ScalarSettingType.of(
                  "a rate, a number or 'unlimited'",
                  "",
                  JsonSchemaBuilder.anyOf(
                      JsonSchemaBuilder.matching("unlimited|" + RateTypes.PATTERN),
                      JsonSchemaBuilder.of("type", "integer", "minimum", 0)),
                  RateOverrideSection::amount),
              "A number is for an `in_flight` limit. A count of 0 refuses every request.")
          .required();
  private static final SettingKey<Long> BURST =
      SettingKey.of(
          "burst",
          NumberTypes.count(1, Rate.MAX_COUNT),
          "For a token bucket. The default is this rate's count.");

  static final SettingType<SectionValues> TYPE =
      new SectionSettingType(
              "allowance",
              "an entry of 'plans' or 'rates'",
              "What a plan or a client gets instead of a limit's own rate.",
              List.of(RATE, BURST))
          .orFirstValue();

  private RateOverrideSection() {}

  static RateOverride allowance(SectionValues values, Algorithm algorithm) {
    RateOrNumber amount = values.find(RATE);
    if (amount == null) {
      return RateOverride.UNLIMITED;
    }
    Rate rate = amount.allowance.rate();
    if (rate == null) {
      values.refuseBoth(RATE, BURST, "an unlimited rate has no burst");
      return RateOverride.UNLIMITED;
    }
    if (amount.isNumber != (algorithm == Algorithm.IN_FLIGHT)) {
      values
          .slot(RATE)
          .error(
              amount.isNumber
                  ? "this limit has a rate, so write one with a period, such as 100/min"
                  : "this limit counts requests in flight, so write a number, such as 10");
    }
    checkBurst(values, BURST, algorithm);
    return new RateOverride(withBurst(rate, algorithm, values.find(BURST)));
  }

  static Rate withBurst(Rate rate, Algorithm algorithm, @Nullable Long burst) {
    long most =
        switch (algorithm) {
          case LEAKY_BUCKET -> 1;
          case TOKEN_BUCKET -> burst == null ? rate.count() : burst;
          default -> rate.count();
        };
    return new Rate(rate.count(), rate.period(), most);
  }

  static void checkBurst(SectionValues values, SettingKey<Long> burst, Algorithm algorithm) {
    if (values.has(burst) && algorithm != Algorithm.TOKEN_BUCKET) {
      values
          .slot(burst)
          .keyError(
              "'burst' is for token buckets, and this limit is "
                  + algorithm.label()
                  + "; remove it, or give the limit 'algorithm: token-bucket'");
    }
  }

  private static RateOrNumber amount(String text) {
    String meant = SpellingSuggester.closest(text, List.of("unlimited"));
    if (text.equalsIgnoreCase("unlimited")) {
      return new RateOrNumber(RateOverride.UNLIMITED, false);
    } else if (meant != null) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a rate" + SpellingSuggester.ask(meant));
    } else if (text.matches("[0-9_]+")) {
      return new RateOrNumber(
          new RateOverride(Rate.inFlight(NumberTypes.count(0, Rate.MAX_COUNT).parse(text))), true);
    }
    return new RateOrNumber(new RateOverride(RateTypes.RATE.parse(text).rate()), false);
  }
}
