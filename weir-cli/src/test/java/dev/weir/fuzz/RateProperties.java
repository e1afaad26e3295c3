package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.require;
import static dev.weir.fuzz.Fuzzed.requireSame;

import dev.weir.explain.SettingFormatter;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.request.Latin1Text;
import java.time.Duration;

/** Rates, durations, sizes and percentages. */
final class RateProperties {
  private static final ScalarSettingType<Long> SIZE = NumberTypes.size("1B", "1TB");

  private RateProperties() {}

  static void check(String input) {
    String text = Latin1Text.fromBytes(input);
    RateTypes.ParsedRate written = read(RateTypes.RATE, text);
    if (written != null) {
      Rate rate = written.rate();
      String shown = SettingFormatter.rate(rate, Algorithm.TOKEN_BUCKET);
      requireSame(RateTypes.RATE.parse(shown).rate(), rate, "a rate reads back as Weir shows it");
    }
    Duration length = read(DurationTypes.POSITIVE, text);
    if (length != null) {
      String shown = SettingFormatter.duration(length);
      requireSame(DurationTypes.POSITIVE.parse(shown), length, "a duration reads back");
      requireSame(
          RateTypes.RATE.parse("7/" + text.strip()).rate(), Rate.of(7, length), "it is a period");
    }
    Long size = read(SIZE, text);
    require(size == null || (size >= 1 && size <= 1L << 40), "a size is within its bounds", size);
    Double share = read(NumberTypes.PERCENT, text);
    require(share == null || (share > 0 && share <= 1), "a share is within its bounds", share);
    read(RateTypes.WINDOW, text);
    read(NumberTypes.MULTIPLE, text);
  }

  /** Null for a refusal, which must be in Weir's words and not a library's. */
  private static <T> T read(ScalarSettingType<T> type, String text) {
    try {
      return type.parse(text);
    } catch (IllegalArgumentException e) {
      require(text.isBlank() || e.getMessage().startsWith("'"), "the error quotes the text", e);
      return null;
    }
  }
}
